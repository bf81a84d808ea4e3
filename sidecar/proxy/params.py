"""Whose a URL parameter is: ours, the cluster's, or foreign.

A foreign one is meant for something between us and the cluster, such as a gate that limits a tenant by `?tenant=a`.
It may be a credential, so it is treated as one.
"""

import re
from urllib.parse import unquote_plus

# These stand for a part of a search's body.
IN_PLACE_OF_THE_BODY = frozenset(
    {
        *("q", "df", "analyzer", "analyze_wildcard", "default_operator", "lenient", "from", "size", "sort", "explain"),
        *("version", "seq_no_primary_term", "timeout", "terminate_after", "track_scores", "track_total_hits", "stats"),
        *("stored_fields", "docvalue_fields", "_source", "_source_includes", "_source_excludes", "verbose_pipeline"),
        *("_source_exclude_vectors", "suggest_field", "suggest_text", "suggest_size", "suggest_mode", "min_score"),
        *("source", "source_content_type"),
    }
)
# All that OpenSearch or Elasticsearch takes on a search, a count, an `_msearch` or a template.
_THE_CLUSTERS = IN_PLACE_OF_THE_BODY | {
    *("pretty", "human", "error_trace", "filter_path", "format", "typed_keys", "rest_total_hits_as_int", "profile"),
    *("index", "allow_no_indices", "expand_wildcards", "ignore_unavailable", "ignore_throttled", "routing"),
    *("preference", "search_type", "search_pipeline", "scroll", "request_cache", "ccs_minimize_roundtrips"),
    *("allow_partial_search_results", "allow_partial_results", "batched_reduce_size", "pre_filter_shard_size"),
    *("max_concurrent_searches", "max_concurrent_shard_requests", "cancel_after_time_interval", "phase_took"),
    *("include_named_queries_score", "min_compatible_shard_node", "force_synthetic_source", "enable_fields_emulation"),
    *("_slice", "project_routing"),
}
# OpenSearch also ends a parameter at a semicolon, so a gate may.
_SEMICOLON = re.compile(r";(?=[^;=]+=)")


def is_ours(name: str) -> bool:
    return name == "topics" or name.startswith("topics.")


def is_foreign(name: str) -> bool:
    return bool(name) and name not in _THE_CLUSTERS and not is_ours(name)


def name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def as_opensearch_splits(query: str) -> list[tuple[str, str]]:
    """Names and values, still escaped. It ends at `#`, `;` separates as `&` does, and `=` before a name is skipped."""
    pairs = (pair.lstrip("=").partition("=") for pair in re.split("[&;]", query.partition("#")[0]))
    return [(name, value) for name, _, value in pairs if name]


def foreign_in(query: str) -> list[str]:
    """Each `name=value` of a query string that is foreign, in order and byte for byte."""
    found = []
    for pair in query.split("&"):
        parts = [pair] if is_foreign(name_of(pair)) else _SEMICOLON.split(pair)
        found += [part for part in parts if is_foreign(name_of(part))]
    return found
