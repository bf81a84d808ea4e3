"""A real OpenSearch with a Wikipedia index, for `antfacets demo`, the tests and the benchmarks."""
