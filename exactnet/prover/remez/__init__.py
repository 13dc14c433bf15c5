"""Best approximations in floating point, by Remez's exchange. Nothing here is certified."""
