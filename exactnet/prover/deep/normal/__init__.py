"""One spelling for a network, however its weights were arranged."""
