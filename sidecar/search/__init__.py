"""The query language: a request, the text that it searches for, and its window. Nothing here does I/O."""
