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
    evidence: Evidence
    scores: Floats  # each candidate's, by the ranker
    names: Names
    tuning: Tuning

    @cached_property
    def is_allowed(self) -> Flags:
        """False for a hidden label, and for a phrase that one of the vocabulary's names stands for."""
        if not (self.names and self.evidence.candidates.size):
            return np.ones(self.evidence.candidates.size, bool)
        found = self.evidence.candidates
        is_covered = np.array(list(map(self.names.covers, found.first.tolist(), found.last.tolist())), bool)
        return ~np.logical_or.reduceat(is_covered, found.bounds[:-1])

    @cached_property
    def fewest(self) -> int:
        """The least document frequency of a label: 2 in a short list, and otherwise 1% and at least 3."""
        counting = self.evidence.text_weight.sum()
        return 2 if counting < 2 * self.tuning.short_list else max(FEWEST_HITS, int(counting) // 100)

    @cached_property
    def support(self) -> Floats:
        """For each text, how far it counts towards `fewest`. One that hardly matches the search does not."""
        return self.evidence.repeats.independence * (self.evidence.query_match.relevance >= self.tuning.least_relevance)

    @cached_property
    def text_worth(self) -> Floats:
        """What it is worth to have each text under some label. The hits that a reader sees first count most."""
        match = self.evidence.query_match
        return self.evidence.repeats.independence * np.maximum(match.relevance, match.prominence)

    def passes(self, least_score: float) -> Flags:
        """Whether each candidate reaches a bar. One that always leads on to a noun must reach the bar for keys."""
        evidence = self.evidence
        may_be_noun = evidence.is_content & (evidence.token_part_of_speech != VERB)
        leads_on = (
            evidence.after(may_be_noun | (evidence.token_part_of_speech == ARTICLE)) > self.tuning.always_leads_on
        )
        return self.scores >= np.where(leads_on, self.tuning.least_score, least_score)

    def wording(self, rows: Ints) -> Wording:
        """The terms, roots and vectors by which the selector compares the candidates in `rows`."""
        evidence, corpus = self.evidence, self.evidence.corpus
        token, is_own = evidence.phrase_token[rows], evidence.is_own[rows]
        written = corpus.tokens.start[token], corpus.tokens.end[token], corpus.word[token] == corpus.written[token]
        roots = intern(_roots(corpus.characters.points, *written, corpus.words.family[corpus.word[token]]))[0]
        asked = corpus.in_query[corpus.word[token]]
        query_words = np.bitwise_or.reduce(np.where(asked == NOT_IN_QUERY, 0, 1 << asked.clip(0)), axis=1)
        terms, roots = (np.where(is_own, one, -1) for one in (corpus.term[token], roots.reshape(token.shape)))
        return Wording(terms, roots, query_words, self._languages(rows), evidence.vectors[rows])

    def _languages(self, rows: Ints) -> Ints:
        """As `Wording.language`."""
        spoken = self.evidence.corpus.languages
        rank = {language: at for at, (language, _) in enumerate(Counter(spoken).most_common())}
        if len(rank) == 1:
            return np.zeros(len(rows), int)
        return np.where(self.evidence.holds[rows], list(map(rank.__getitem__, spoken)), len(rank)).min(axis=1)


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
