"""Weightless (VG-RAM) neural networks and active vision."""
