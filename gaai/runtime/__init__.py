"""What runs inside a lesson's process. Standard library only."""
