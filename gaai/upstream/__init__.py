"""The pinned repository: its checkout, its lock file, and citations into it. Standard library only."""
