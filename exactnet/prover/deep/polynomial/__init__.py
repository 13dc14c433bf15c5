"""A normal form as a polynomial plus a bounded remainder."""
