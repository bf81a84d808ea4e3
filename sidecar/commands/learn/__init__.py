"""`antfacets learn`: from a sample of each index to one file."""
