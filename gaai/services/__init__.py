"""Starting any HTTP program, and serving on loopback."""
