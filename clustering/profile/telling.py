"""How dull a phrase is, by a profile: the log odds that a reader would call it a poor label."""

import numpy as np

from clustering.compiled import Floats, Hashes, Ints
from clustering.profile.file import COUNTS, Learnt
from clustering.text import languages, lexicon, terms
from clustering.text.lexicon import LINK, QUERY
from clustering.text.terms import Corpus
from clustering.tuning import PROFILE

_FREQUENT = 300  # words
_PRIME = np.uint64(0x9E3779B97F4A7C15)
_DULL, _LED, _FOLLOWED, _SHARE = range(4)


class Table:
    """A profile's terms, under the stems of this process."""

    def __init__(self, learnt: Learnt) -> None:
        self._words, codes = learnt["words"], learnt["languages"]
        by_code = {code: languages.named(code) or languages.english() for code in sorted(set(codes))}
        self._language = max(by_code, key=codes.count, default=None)
        stems = lexicon.stems(self._words, [by_code[code] for code in codes])
        pairs = stems[np.array(learnt["pairs"], np.intp).reshape(-1, 2)]
        keys = np.concatenate((stems, _pair(pairs[:, 0], pairs[:, 1])))
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]
        # The last row is for a term that the sample lacks. It may be a new name, so it counts as telling.
        self._signs = np.vstack((_signs(learnt), [PROFILE.unseen, 0, 0, 0]))

    def dullness(self, first: Ints, last: Ints, corpus: Corpus, held: Floats | None = None) -> Floats:
        """From each phrase's first and last tokens.

        It is judged by its most telling word that is not the query's, by its rarest pair of words, and by whether its
        ends are mostly the middle of something longer, as those of "vitro" and "femoral" are. `held` is the share of a
        search's hits that hold it: what the whole index holds as often says little about this search.
        """
        places = np.minimum(first[:, None] + np.arange(1 + (last - first).max(initial=1)), last[:, None])
        stems, roles, rows = corpus.words.stem[corpus.word[places]], corpus.role[places], np.arange(len(first))
        words, pairs = self._look_up(stems), self._look_up(_pair(stems[:, :-1], stems[:, 1:]))
        own = np.where(roles < QUERY, words[..., _DULL], words[..., _DULL].max(initial=0)).min(axis=1)

        is_pair = (places[:, 1:] > places[:, :-1]) & (roles[:, 1:] < LINK) & (roles[:, :-1] < LINK)
        rarest = pairs[rows, np.where(is_pair, pairs[..., _SHARE], np.inf).argmin(axis=1)]
        whole = np.where(is_pair.any(axis=1), rarest[:, _DULL], own)
        before_last = np.maximum(last - first - 1, 0)
        led = np.where(is_pair[:, 0], pairs[:, 0, _LED], words[:, 0, _LED])
        followed = np.where(is_pair[rows, before_last], pairs[rows, before_last, _FOLLOWED], words[:, -1, _FOLLOWED])
        dull: Floats = (own + whole) / 2 + PROFILE.bound * (led + followed)
        if held is not None:
            dull += np.log1p(np.where(is_pair.any(axis=1), rarest[:, _SHARE], words[..., _SHARE].min(axis=1)) / held)
        return dull.round(3)  # so that the last bits of a logarithm, which differ between processors, do not show

    def is_dull(self, label: str, query: str, language: str | None) -> bool:
        corpus = terms.analyse([label], languages.detect([label], [language], self._language), lexicon.uncut, query)
        content = np.flatnonzero(corpus.role < LINK)
        return bool(len(content) and self.dullness(content[:1], content[-1:], corpus)[0] > 0)

    def frequent_words(self) -> list[str]:
        """The dullest first."""
        signs = self._signs[: len(self._words)]
        stop_words = (languages.named(self._language) or languages.english()).stop_words
        is_shown = np.array([word not in stop_words and not word[0].isdigit() for word in self._words], bool)
        frequent = np.flatnonzero(is_shown)[np.argsort(-signs[is_shown, _SHARE], kind="stable")[:_FREQUENT]]
        dull = signs[frequent, _DULL] + PROFILE.bound * (signs[frequent, _LED] + signs[frequent, _FOLLOWED])
        return [self._words[at] for at in frequent[np.argsort(-dull, kind="stable")]]

    def _look_up(self, keys: Hashes) -> Floats:
        if not len(self._keys):
            return self._signs.take(np.full(keys.shape, -1), axis=0)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return self._signs.take(np.where(self._keys[at] == keys, self._order[at], -1), axis=0)


def _signs(learnt: Learnt) -> Floats:
    """[term, _DULL to _SHARE]. Each share starts from three made-up holders, since a few real ones say little."""
    holders, times, titled, led, followed, together = (np.array(learnt["counts"][name], float) for name in COUNTS)
    gathered = (together / 1000 * holders + 3 * 0.05) / (holders + 3) + 0.003
    repeated = (times + 3 * 1.5) / (holders + 3)
    in_titles = (titled + 1) / (holders * titled.sum() / max(1, holders.sum()) + 1)  # 1 for the average term
    dull = PROFILE.base - PROFILE.gathered * np.log(gathered)
    dull -= PROFILE.repeated * np.log(repeated) + PROFILE.in_titles * np.log(in_titles)
    # Most nouns often have a word beside them. The power leaves only those that nearly always do.
    bound = [((count + 1) / (times + 2)) ** 4 for count in (led, followed)]
    return np.stack((dull, *bound, holders / max(1, learnt["documents"])), axis=1)


def _pair(first: Hashes, second: Hashes) -> Hashes:
    return first * _PRIME + second
