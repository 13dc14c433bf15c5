"""Proving claims about deep networks from their structure, as read from the weights."""
