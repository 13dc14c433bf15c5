"""TRUSTED: the cited theorems. Each has its written proof beside it, in Markdown."""
