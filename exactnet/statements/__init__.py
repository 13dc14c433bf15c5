"""TRUSTED: what each result claims, rebuilt from its id and parameters."""
