"""From a window to its topics, inside the budget: admit, fetch, cluster, remember."""
