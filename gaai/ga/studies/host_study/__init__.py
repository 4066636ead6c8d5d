"""What lesson 4 computes from the replies: their paths, their tablature and their timing."""
