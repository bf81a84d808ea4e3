"""What the sidecar will do on a cluster, found out with the sidecar's own parts. It only reads."""
