"""Text in, labelled topics out.

>>> from clustering import cluster
>>> result = cluster(["text", "text"], query="jaguar")

Importing this package is cheap: numpy, numba and the models load on first use.
"""

from clustering.algorithms.registry import ALGORITHMS
from clustering.api import (
    check_options,
    cluster,
    cluster_many,
    cluster_vectors,
    key_phrases,
    learn,
    matching,
    ranked_keys,
    telling_phrases,
    warm_up,
)
from clustering.profile.part import Profile
from clustering.values import (
    LOW_CONFIDENCE,
    MAX_CHARS,
    MAX_HITS,
    SAMPLE_CHARS,
    SAMPLE_HITS,
    Hit,
    Key,
    Result,
    Topic,
    confidence,
)

__all__ = [
    "ALGORITHMS",
    "LOW_CONFIDENCE",
    "MAX_CHARS",
    "MAX_HITS",
    "SAMPLE_CHARS",
    "SAMPLE_HITS",
    "Hit",
    "Key",
    "Profile",
    "Result",
    "Topic",
    "check_options",
    "cluster",
    "cluster_many",
    "cluster_vectors",
    "confidence",
    "key_phrases",
    "learn",
    "matching",
    "ranked_keys",
    "telling_phrases",
    "warm_up",
]
