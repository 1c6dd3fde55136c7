"""The search for a better vergence architecture."""
