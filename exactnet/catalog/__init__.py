"""The results that can be checked: for each, its defaults, construction and tactic."""
