"""Text that hits share because of where they come from: footers, menus and site names."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Hashes, Ints, intern, kernel, mix, spread
from clustering.lexicon import CHARACTER, QUERY
from clustering.terms import Corpus
from clustering.tokens import SENTENCE

FEWEST_TEXTS = 4  # with fewer, what they all share may well be their subject
SENTENCE_SHARE = 0.9
RUN, RUN_SHARE = 4, 0.98  # tokens; a run that is not a sentence of its own must be in nearly every text


class Repeats(NamedTuple):
    """For each token, what is known of its sentence."""

    everywhere: Flags  # boilerplate beyond doubt
    repeated: Ints  # if other texts have the same sentence, how many content words it has; else 0
    title_tail: Flags  # a later part of a title, without the query: in "Kettles | Acme", "Acme"


def find(corpus: Corpus) -> Repeats:
    tokens = corpus.tokens
    most = max(FEWEST_TEXTS, SENTENCE_SHARE * corpus.size)
    repeats = Repeats(*_sentences(corpus.term, corpus.role, tokens.gap, tokens.text, tokens.in_title, most))
    _mark_runs(corpus.term, tokens.text, max(FEWEST_TEXTS, RUN_SHARE * corpus.size), repeats.everywhere)
    return repeats


@kernel
def _sentences(term: Ints, role: Ints, gap: Ints, text: Ints, in_title: Ints, most: float) -> tuple[Flags, Ints, Flags]:
    starts = np.empty(len(term) + 1, np.int32)
    texts = np.empty(len(term), np.int32)
    hashes = np.zeros(len(term), np.uint64)
    count = 0
    for i in range(len(term)):
        if gap[i] >= SENTENCE:
            starts[count], texts[count] = i, text[i]
            count += 1
        hashes[count - 1] = mix(hashes[count - 1], term[i])
    starts[count] = len(term)
    sentence, _ = intern(hashes[:count])
    holders = spread(sentence, texts[:count])
    everywhere, title_tail = np.zeros(len(term), np.bool_), np.zeros(len(term), np.bool_)
    repeated = np.zeros(len(term), np.int32)
    for s in range(count):
        words, has_query = 0, False
        for i in range(starts[s], starts[s + 1]):
            words += role[i] <= CHARACTER
            has_query |= role[i] == QUERY
        for i in range(starts[s], starts[s + 1]):
            everywhere[i] = holders[sentence[s]] >= most
            repeated[i] = words if holders[sentence[s]] > 1 else 0
            title_tail[i] = in_title[i] and gap[starts[s]] == SENTENCE and not has_query
    return everywhere, repeated, title_tail


@kernel
def _mark_runs(term: Ints, text: Ints, most: float, everywhere: Flags) -> None:
    hashes: Hashes = np.zeros(max(0, len(term) - RUN + 1), np.uint64)
    for i in range(len(hashes)):
        if text[i] != text[i + RUN - 1]:
            hashes[i] = mix(np.uint64(i), -1)
            continue
        for j in range(i, i + RUN):
            hashes[i] = mix(hashes[i], term[j])
    run, _ = intern(hashes)
    holders = spread(run, text[: len(run)])
    for i in range(len(run)):
        if holders[run[i]] >= most:
            everywhere[i : i + RUN] = True
