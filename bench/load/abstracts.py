"""OHSUMED's medical abstracts as indices, and searches for them."""

import contextlib
import random
import re
from collections import Counter

from bench.all_matches import collections, indexed, match
from tests.support.searches import lines


def read(data):
    return next(collections(data, "ohsumed"))


@contextlib.contextmanager
def abstracts(cluster, data, joined=1, count=None):
    """An index of them, `joined` to a document, and their collection."""
    collection, chance = read(data), random.Random(0)
    documents = list(collection.documents.values())
    made = {
        str(number): {**one, "body": " ".join(doc["body"] for doc in (one, *chance.sample(documents, joined - 1)))}
        for number, one in enumerate(documents[:count])
    }
    with indexed(cluster, made, "english") as index:
        yield index, collection


def words_in(texts, fewest, most):
    """The longer words that this many of the texts hold."""
    counts = Counter(word for text in texts for word in set(re.findall("[a-z]{6,}", text)))
    return sorted(word for word, count in counts.items() if fewest <= count <= most)


def different_searches(collection, fewest=100, most=800):
    """An endless run of searches, each for two words, and with at least `fewest` hits."""
    words, chance = words_in((one["body"] for one in collection.documents.values()), fewest, most), random.Random(1)
    while True:
        yield lines({"query": match(" ".join(chance.sample(words, 2)))})
