"""Linear bounds: the rule for trained networks, and the only trusted code that uses numpy."""
