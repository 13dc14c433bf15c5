"""TRUSTED: the proof rules. Imports only the standard library and gmpy2."""
