"""CDL trees -> Python functions that act on a Network. `checks` needs only a graph."""
