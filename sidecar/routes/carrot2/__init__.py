"""The REST API of the elasticsearch-carrot2 plugin."""
