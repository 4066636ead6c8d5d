"""What the lessons on GA compute and show, below their runners."""
