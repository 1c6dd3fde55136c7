"""The compiled parts of an episode. They have their own folder, so that other edits recompile nothing."""
