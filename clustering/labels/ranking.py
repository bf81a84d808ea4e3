"""A list's candidates with their scores: what every kind of label is chosen from."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, intern, kernel, mix
from clustering.labels.evidence import Evidence
from clustering.labels.selector import Wording
from clustering.labels.vocabulary import FEWEST_HITS, Names
from clustering.text.terms import NOT_IN_QUERY
from clustering.text.usage import ARTICLE, VERB
from clustering.tuning import Tuning

_ROOT = 6  # letters. Words that share so many first letters are mostly of one family


@dataclass(frozen=True)
class Ranking:
    known: Evidence
    scores: Floats  # each candidate's, by the ranker
    names: Names
    tuning: Tuning

    @cached_property
    def is_free(self) -> Flags:
        """False for a hidden label, and for a phrase that one of the vocabulary's names stands for."""
        if not self.names:
            return np.ones(self.known.candidates.size, bool)
        first, last = self.known.candidates.examples
        return ~np.array(list(map(self.names.covers, first.tolist(), last.tolist())), bool)

    @cached_property
    def fewest(self) -> int:
        """The texts that must say a phrase for it to be a label: one in a hundred, and a pair where few count."""
        counting = self.known.weight.sum()
        return 2 if counting < 2 * self.tuning.short_list else max(FEWEST_HITS, int(counting) // 100)

    @cached_property
    def support(self) -> Floats:
        """For each text, how far it counts towards `fewest`. One that hardly matches the search does not."""
        return self.known.repeats.evidence * (self.known.weights.relevance >= self.tuning.least_relevance)

    def passes(self, least_score: float) -> Flags:
        """Whether each candidate reaches a bar. One that always leads on to a noun must reach the bar for keys."""
        known = self.known
        may_be_noun = known.is_content & (known.part != VERB)
        leads_on = known.after(may_be_noun | (known.part == ARTICLE)) > self.tuning.nearly_all
        return self.scores >= np.where(leads_on, self.tuning.least_score, least_score)

    def wording(self, rows: Ints) -> Wording:
        """Of some candidates."""
        known, corpus = self.known, self.known.corpus
        token, is_own = known.token[rows], known.is_own[rows]
        written = corpus.tokens.start[token], corpus.tokens.end[token], corpus.word[token] == corpus.written[token]
        roots = intern(_roots(corpus.characters.points, *written, corpus.words.family[corpus.word[token]]))[0]
        asked = corpus.in_query[corpus.word[token]]
        query_words = np.bitwise_or.reduce(np.where(asked == NOT_IN_QUERY, 0, 1 << asked.clip(0)), axis=1)
        terms, roots = (np.where(is_own, one, -1) for one in (corpus.term[token], roots.reshape(token.shape)))
        return Wording(terms, roots, query_words, self._languages(rows), known.vectors[rows])

    def _languages(self, rows: Ints) -> Ints:
        """As `Wording.language`."""
        spoken = self.known.corpus.languages
        rank = {language: at for at, (language, _) in enumerate(Counter(spoken).most_common())}
        if len(rank) == 1:
            return np.zeros(len(rows), int)
        return np.where(self.known.holds[rows], list(map(rank.__getitem__, spoken)), len(rank)).min(axis=1)


@kernel
def _roots(points: Ints, start: Ints, end: Ints, is_spelled: Flags, family: Hashes) -> Hashes:
    """A hash of each word's first letters, or of its family if it is short. The arrays are [candidate, place]."""
    roots = family.copy()
    for row in range(len(roots)):
        for place in range(roots.shape[1]):
            if is_spelled[row, place] and end[row, place] - start[row, place] > _ROOT:
                roots[row, place] = 0
                for at in range(start[row, place], start[row, place] + _ROOT):
                    roots[row, place] = mix(roots[row, place], points[at])
    return roots.ravel()
