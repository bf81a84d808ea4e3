"""Which phrases of a list make good labels: hit weights, candidates, features, the ranker, the selector, spelling."""
