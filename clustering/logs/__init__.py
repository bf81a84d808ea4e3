"""Log lines: the patterns that they were written from, and a key for each."""
