"""Networks as users see them: the graph, a builder and the exact evaluator."""
