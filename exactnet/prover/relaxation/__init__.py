"""The search for proofs by linear bounds, which suit trained networks with many inputs."""
