"""Indices with real vectors, in the spelling of OpenSearch's k-NN plugin or of Elasticsearch."""

import random
from dataclasses import dataclass

from tests.support import corpus

_AXES = {"cars": 0, "cats": 1, "mac": 2, "stray": 3, "kettle": 3, "garden": 0, "heart": 1}


def near(subject, seed=None):
    """A vector on the subject's own axis. With a `seed`, a little off it."""
    noise = random.Random(seed).uniform
    return [(axis == _AXES[subject]) + (0 if seed is None else round(noise(0, 0.2), 3)) for axis in range(4)]


def with_vectors(documents):
    return {name: {**one, "vector": near(one["subject"], name)} for name, one in documents.items()}


@dataclass(frozen=True)
class Dialect:
    is_elasticsearch: bool

    @property
    def mapping(self):
        if self.is_elasticsearch:
            return {"type": "dense_vector", "dims": 4, "similarity": "l2_norm", "index_options": {"type": "flat"}}
        return {"type": "knn_vector", "dimension": 4, "method": {"name": "hnsw", "engine": "lucene"}}

    def indexed(self, cluster, documents, properties=None):
        properties = properties or {**corpus.MAPPINGS["properties"], "vector": self.mapping}
        settings = {} if self.is_elasticsearch else {"knn": True}
        return corpus.indexed(cluster, documents, {"properties": properties}, **settings)

    def knn(self, vector, k, field="vector", **options):
        if self.is_elasticsearch:
            return {"knn": {"field": field, "query_vector": vector, "k": k, **options}}
        return {"knn": {field: {"vector": vector, "k": k, **options}}}
