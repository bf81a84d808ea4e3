"""Find the hits that a label describes, when it is no longer the label of a topic."""

from collections.abc import Sequence

import numpy as np

from clustering import embeddings, languages, text
from clustering.terms import QUERY, analyse, content_stems, stems_of
from clustering.values import MAX_CHARS, Hit


def match(hits: Sequence[str | Hit], description: str, query: str, language: str | None) -> list[int]:
    texts, model = text.read(hits), embeddings.load(None)
    corpus = analyse(texts.texts, languages.detect(texts.texts, texts.hints, language), query, model)
    present = set(corpus.languages)
    found: list[int] = []
    for each in present:
        wanted = content_stems(text.clean(description[:MAX_CHARS]), each, model) - stems_of(query, present, model)
        holds_all = np.array([its is each for its in corpus.languages]) & bool(wanted)
        for stem in wanted:
            is_stem = np.array([its == stem for its in corpus.stems], bool)[corpus.tokens.spelling]
            holds_all &= np.bincount(corpus.tokens.text[is_stem & (corpus.role < QUERY)], minlength=corpus.size) > 0
        found += [position for i in np.flatnonzero(holds_all) for position in texts.positions[i]]
    return sorted(found)
