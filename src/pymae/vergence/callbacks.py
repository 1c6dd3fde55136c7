"""Importing this registers what vergence adds to NADL and CDL."""

from pymae.vergence import eyes, protocol, readouts, retina, stereo

__all__ = ["eyes", "protocol", "readouts", "retina", "stereo"]
