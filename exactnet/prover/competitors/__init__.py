"""Claims over a class of competitors, sups and integrals, and best approximations."""
