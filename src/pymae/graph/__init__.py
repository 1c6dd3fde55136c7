"""NADL tree -> a checked, immutable Graph of layers, filters and connections."""
