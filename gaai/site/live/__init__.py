"""What is published for the reader's browser. Pyodide imports this file, so it imports nothing."""

LESSON = ".lesson"  # in a lesson's archive: its job, and the folders on its import path
