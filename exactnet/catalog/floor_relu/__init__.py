"""Shen, Yang and Zhang: the entries, and the tactics that follow their constructions."""
