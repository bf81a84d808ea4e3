"""The virtual fields: plans, selections, buckets, rewriting and guards. Nothing here calls the cluster."""
