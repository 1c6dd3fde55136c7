"""Debian's TORCS, unpatched, as a simulator. Its libraries run in a child process, one step at a time."""
