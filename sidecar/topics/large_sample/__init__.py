"""Keys that a window of 100 is too small to show: what rose against a background, and the rare kinds of log line."""
