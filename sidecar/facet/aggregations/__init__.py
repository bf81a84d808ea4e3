"""The aggregations that work on a virtual field. The cluster counts each as a `filters` aggregation."""
