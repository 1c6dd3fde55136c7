"""Graph -> Network: wiring, memories, neuron kinds, stepping and saved files."""
