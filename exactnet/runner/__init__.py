"""Running many requests: sweeps, processes, time-outs, clusters and the files they leave."""
