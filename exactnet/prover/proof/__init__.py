"""Building a proof: the graph of derived facts, and the certificate that it is written to."""
