"""CDL trees -> actions on a Network. `checks` needs only a graph."""
