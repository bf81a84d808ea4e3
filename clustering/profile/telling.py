"""How telling a phrase is, by a profile."""

import numpy as np

from clustering.compiled import Floats, Ints
from clustering.profile.file import COUNTS, Learnt
from clustering.text import languages, lexicon, terms
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus

_FREQUENT = 300  # words


class Table:
    """A profile's terms under the stems of this process."""

    def __init__(self, learnt: Learnt) -> None:
        self._words = learnt["words"]
        by_code = {code: languages.named(code) or languages.english() for code in set(learnt["languages"])}
        spoken = [by_code[code] for code in learnt["languages"]]
        self._language = max(by_code, key=learnt["languages"].count, default=None)
        stems = lexicon.stems(self._words, spoken)
        holders, times, *_, together = (np.array(learnt["counts"][name], float) for name in COUNTS)
        self._holders = holders
        odds = -np.log(together / 1000 + 0.01) - 2.6 + 0.3 * np.log(holders / max(1, learnt["documents"]) / 0.01)
        self._dull = odds - 1.7 * np.log(times / holders / 1.4)
        self._place = dict(zip(stems.tolist(), range(len(stems)), strict=True))

    def dullness(self, first: Ints, last: Ints, corpus: Corpus) -> Floats:
        """The log odds that each phrase is a poor label, from its first and last tokens."""
        found = np.empty(len(first))
        for c, (start, end) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
            own = [at for at in range(start, end + 1) if corpus.role[at] < QUERY]
            places = [self._place.get(int(corpus.words.stem[corpus.word[at]])) for at in own]
            found[c] = min((-2.0 if at is None else self._dull[at] for at in places), default=0) - (end - start)
        return found

    def is_dull(self, label: str, query: str, language: str | None) -> bool:
        corpus = terms.analyse([label], languages.detect([label], [language], self._language), lexicon.uncut, query)
        if not len(corpus.term):
            return False
        return bool(self.dullness(np.zeros(1, np.int32), np.array([len(corpus.term) - 1], np.int32), corpus)[0] > 0)

    def frequent_words(self) -> list[str]:
        """The dullest first."""
        frequent = np.argsort(-self._holders[: len(self._words)], kind="stable")[:_FREQUENT]
        return [self._words[at] for at in frequent[np.argsort(-self._dull[frequent], kind="stable")]]
