"""Hits that come from no cluster: people's own files, and lists that are posted to us."""
