"""Exact vector search: a script that scores each match by its distance from a vector."""

import re

from sidecar.wire.jsontext import Json, Object, listed

# The k-NN plugin's own script, and the functions that it and Elasticsearch add to Painless.
_DISTANCE = re.compile(
    r"\bknn_score\b|\b(?:cosineSimilarity|dotProduct|maxSimDotProduct|l1norm|l2norm|l2Squared|hamming)\s*\(",
    re.IGNORECASE,
)
_FEWEST_DIMENSIONS = 16  # a shorter list of numbers may be weights or a place


def compares_vectors(kind: str, body: Object) -> bool:
    """Whether a query takes its scores from such a script."""
    if kind == "script_score":
        return _is_a_distance(body.get("script"))
    if kind == "function_score":
        functions = [one for one in (body, *listed(body.get("functions"))) if isinstance(one, dict)]
        scorers = [one["script_score"] for one in functions if isinstance(one.get("script_score"), dict)]
        return any(_is_a_distance(scorer.get("script")) for scorer in scorers)
    return False


def _is_a_distance(script: Json) -> bool:
    if not isinstance(script, dict):
        return False
    if "id" not in script:
        return bool(_DISTANCE.search(str(script.get("source"))))
    params = script.get("params")  # a stored script's source cannot be seen
    return isinstance(params, dict) and any(map(_is_a_vector, params.values()))


def _is_a_vector(value: Json) -> bool:
    return isinstance(value, list) and len(value) >= _FEWEST_DIMENSIONS and not isinstance(value[0], str | dict)
