"""The phrases that could be labels: runs of tokens inside one clause, with no stop word at either end."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Hashes, Ints, intern, kernel, mix
from clustering.terms import CHARACTER, NUMBER, QUERY, STOP, WORD, Corpus
from clustering.tokens import SPACE

LONGEST = 10  # a word counts 2, and a character of an unspaced script 1


class Phrases(NamedTuple):
    """Every occurrence of every phrase, in the order of the texts."""

    first: Ints  # token
    last: Ints
    phrase: Ints  # occurrences with the same terms share a number
    bounds: Ints  # the occurrences in text t are bounds[t]:bounds[t + 1]
    example: Ints  # for each phrase, an occurrence


def find(corpus: Corpus) -> Phrases:
    first, last, hashes = _runs(corpus.term, corpus.role, corpus.tokens.gap)
    phrase, example = intern(hashes)
    return Phrases(first, last, phrase, np.searchsorted(corpus.tokens.text[first], np.arange(corpus.size + 1)), example)


@kernel
def _runs(term: Ints, role: Ints, gap: Ints) -> tuple[Ints, Ints, Hashes]:
    firsts, lasts = np.empty(LONGEST * len(term), np.int32), np.empty(LONGEST * len(term), np.int32)
    hashes = np.empty(LONGEST * len(term), np.uint64)
    count = 0
    for first in range(len(term)):
        if role[first] == STOP or role[first] == NUMBER:
            continue
        digest, length, substance = np.uint64(0), 0, 0
        for last in range(first, len(term)):
            length += 1 if role[last] == CHARACTER else 2
            if length > LONGEST or (last > first and gap[last] > SPACE):
                break
            digest = mix(digest, term[last])
            substance += 2 if role[last] == WORD else 1 if role[last] == CHARACTER else 0
            if role[last] <= QUERY and substance >= 2:
                firsts[count], lasts[count], hashes[count] = first, last, digest
                count += 1
    return firsts[:count], lasts[:count], hashes[:count]
