"""Branch and prune: cutting a box into cells, each of which one move closes."""
