"""The settings, and the files and names that they point to."""
