"""The data of the lesson on routing. What its cells import needs the standard library alone."""
