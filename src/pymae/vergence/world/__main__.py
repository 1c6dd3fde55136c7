"""`python -m pymae.vergence.world` renders the default scene and rewrites the copy in the package."""

from pymae.vergence.world.scenes import rewrite_default_scene

rewrite_default_scene()
