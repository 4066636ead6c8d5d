"""The measurements behind lesson 8, and how each is printed."""
