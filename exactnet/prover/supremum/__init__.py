"""Enclosing the greatest error of an approximation, or its integral."""
