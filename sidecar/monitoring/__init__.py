"""What the person on call sees: the log and the metrics."""
