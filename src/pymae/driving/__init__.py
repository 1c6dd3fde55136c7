"""Drivers that see only images, evolved as in Hansen and Ebner (2016)."""
