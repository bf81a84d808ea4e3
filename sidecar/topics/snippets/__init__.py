"""Gets the passages that matched in a window's hits: cut here from `_source`, or by the cluster's highlighter."""
