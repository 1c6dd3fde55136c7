"""Functions over plain arrays: a numpy reference and its fast twins."""
