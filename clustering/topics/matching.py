"""Find the hits that a label describes, when it is no longer the label of a topic."""

from collections.abc import Sequence

import numpy as np

from clustering.text import cleaning, languages, terms
from clustering.text.lexicon import QUERY
from clustering.values import MAX_CHARS, Hit
from clustering.vectors import embeddings


def match(hits: Sequence[str | Hit], description: str, query: str, language: str | None) -> list[int]:
    texts = cleaning.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, language)
    query, description = cleaning.clean(query[:MAX_CHARS]), cleaning.clean(description[:MAX_CHARS])
    corpus = terms.analyse(texts.texts, spoken, embeddings.load(None).cut, query, phrases=[description])
    found: list[int] = []
    for read_as, phrase, roles in corpus.phrases:
        wanted = phrase[roles < QUERY]
        matches = np.array([its is read_as for its in spoken]) & (len(wanted) > 0)
        for term in wanted:
            matches &= np.bincount(corpus.tokens.text[corpus.term == term], minlength=corpus.size) > 0
        found += [position for i in np.flatnonzero(matches) for position in texts.positions[i]]
    return sorted(found)
