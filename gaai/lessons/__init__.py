"""The runners of the course on Guitar Alchemist."""
