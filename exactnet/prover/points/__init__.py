"""Points and approximate values. They say where to look, and prove nothing."""
