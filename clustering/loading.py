"""Loading a model and an algorithm's kernels before a search needs them, by clustering a made-up list."""

import math
import time
from functools import lru_cache

import numpy as np

from clustering import contrast, pipeline
from clustering.algorithms.registry import ALGORITHMS, REGISTRY
from clustering.background import Background
from clustering.budget import Budget
from clustering.labels.candidates import Spans
from clustering.text import languages, terms, usage
from clustering.topics import members
from clustering.values import Hit
from clustering.vectors import embeddings

_WORDS_AT_ONCE = 1000  # as many as are read of one text


@lru_cache(maxsize=4)
def prepare_all(model: str | None) -> None:
    for algorithm in ALGORITHMS:
        loaded = prepare(algorithm, model)
    # Analysing a new word is the dearest step, so the commonest are done now, once for all the workers of a server.
    for start in range(0, len(words := usage.listed_english()), _WORDS_AT_ONCE):
        terms.analyse([" ".join(words[start : start + _WORDS_AT_ONCE])], [languages.english()], loaded.cut)


@lru_cache(maxsize=16)
def prepare(algorithm: str, model: str | None) -> embeddings.Model:
    loaded = embeddings.load(model)
    # Boilerplate, acronyms and rival names have kernels of their own.
    subjects = (("vin rouge", "fr"), ("vin blanc", "fr"), ("schnelle Autos", "de"), ("kleine Autos", "de"))
    sample = [
        Hit("TEX", f"{subject}, {n}. {'ab'[n % 2] * 3}", language) for subject, language in subjects for n in range(10)
    ]
    request = pipeline.Request("", algorithm, None, loaded)
    unhurried = Budget(2.0, math.inf, time.monotonic)
    pipeline.cluster(sample, request, unhurried)
    if not REGISTRY[algorithm].as_in_2007:  # whose English would import nltk
        pipeline.cluster([Hit("", hit.snippet, "en") for hit in sample], request, unhurried)
        contrast.telling_apart(sample, Background.read(sample[:10], None, loaded, unhurried), request, unhurried, 1)
    # A footer, which only a few texts have.
    pipeline.cluster([*sample[:20], *(f"Vin {n * 4}. Vente en ligne" for n in "abcde")], request, unhurried)
    corpus, token = pipeline.analyse(sample, request, (), None)[1], np.zeros(1, np.int32)
    members.with_rival_names(corpus, Spans(token, token), *np.ones((2, corpus.size), bool))
    return loaded
