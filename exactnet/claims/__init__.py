"""TRUSTED: what a claim is, how it is read and printed, and how a verdict on it is checked."""
