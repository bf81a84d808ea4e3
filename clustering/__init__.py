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
    telling_phrases,
    warm_up,
)
from clustering.profile.part import Profile
from clustering.values import MAX_CHARS, MAX_HITS, SAMPLE_CHARS, SAMPLE_HITS, Hit, Result, Topic

__all__ = [
    "ALGORITHMS",
    "MAX_CHARS",
    "MAX_HITS",
    "SAMPLE_CHARS",
    "SAMPLE_HITS",
    "Hit",
    "Profile",
    "Result",
    "Topic",
    "check_options",
    "cluster",
    "cluster_many",
    "cluster_vectors",
    "key_phrases",
    "learn",
    "matching",
    "telling_phrases",
    "warm_up",
]
