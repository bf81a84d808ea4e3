"""The sidecar's own calls to the cluster. Each goes as the caller, and ends by a deadline."""
