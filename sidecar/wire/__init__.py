"""JSON as it is sent and received, and our errors in the cluster's envelope."""
