"""From a window to its topics, inside the budget: queue, fetch, cluster, cache."""
