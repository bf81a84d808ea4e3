"""The topics of people's own files: reading them, and writing them out again with their topics."""
