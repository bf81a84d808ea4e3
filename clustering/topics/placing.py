"""Places the texts of a long list under labels that were found on a sample: those that say one, or are much alike."""

import numpy as np

from clustering.compiled import Flags, Floats, Ints
from clustering.text.lexicon import LINK, QUERY, STOP
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE

FEWEST_EXAMPLES = 5
PRECISION = 0.85  # of the texts that are placed by likeness should be members


def holders(corpus: Corpus, boilerplate: Flags, count: int) -> Flags:
    """[label, text]: whether the text says it, in any inflection. The corpus was asked for `count` labels."""
    found = np.zeros((count, corpus.size), bool)
    term, role, tokens = corpus.term, corpus.role, corpus.tokens
    # One pass over the tokens leaves the few with which some label starts.
    starts = np.flatnonzero(np.isin(term, [terms[0] for _, terms, _ in corpus.phrases if len(terms)]) & ~boilerplate)
    first_terms, salts = term[starts], np.array([language.salt for language in corpus.languages])
    for at, (language, terms, roles) in enumerate(corpus.phrases):
        if not (roles < LINK).any():  # in this language, it is nothing but stop words
            continue
        places = starts[first_terms == terms[0]]
        places = places[(places + len(terms) <= len(term)) & (salts[tokens.text[places]] == language.salt)]
        for offset, (wanted, its_role) in enumerate(zip(terms, roles, strict=True)):
            here = places + offset
            fits = (term[here] == wanted) & ((role[here] < STOP) | (its_role >= LINK))  # not in a path or in code
            places = places[fits & (tokens.gap[here] <= SPACE) if offset else fits]
        found[at * count // len(corpus.phrases), tokens.text[places]] = True
    return found


class Likeness:
    """What the members of some topics have in common, learnt from examples, for the texts that lack their labels.

    A text's likeness to a topic is its mean cosine to the members, less that to the other examples, by their terms.
    """

    def __init__(self, corpus: Corpus, boilerplate: Flags, members: Flags, says: Flags) -> None:
        """`members` and `says` are [topic, text]."""
        unsaid = (members & ~says).sum(axis=1)
        is_phrase = unsaid < (1 - PRECISION) * members.sum(axis=1)  # nearly all its members say it
        learnt = ~is_phrase & (unsaid >= FEWEST_EXAMPLES) & (~members).any(axis=1)
        self._count = len(members)
        self._bars: dict[int, tuple[Floats, float]] = {}  # for each topic that has one: its terms' weights, and the bar
        self._stems = np.unique(corpus.words.stem)
        self._rarity = np.ones(len(self._stems))
        if not learnt.any():
            return
        spread = np.bincount(self._vectors(corpus, boilerplate)[1], minlength=len(self._stems))
        self._rarity = np.log1p(corpus.size / np.maximum(spread, 1)) * (spread > 1)
        text, term, weight = self._vectors(corpus, boilerplate)
        has_terms = np.bincount(text, minlength=corpus.size) > 0
        for topic in np.flatnonzero(learnt).tolist():
            share = np.where(members[topic], 1 / members[topic].sum(), -1 / (~members[topic]).sum())
            centre = np.bincount(term, weight * share[text], len(self._stems)).astype(float)
            # An example is judged without its own part in the centre, as a new text will be.
            likeness = np.bincount(text, weight * centre[term], corpus.size) - share * has_terms
            if (bar := _bar(likeness[~says[topic]], members[topic][~says[topic]])) > 0:
                self._bars[topic] = centre, bar

    def members(self, corpus: Corpus, boilerplate: Flags) -> Flags:
        """[topic, text]."""
        found = np.zeros((self._count, corpus.size), bool)
        if self._bars:
            text, term, weight = self._vectors(corpus, boilerplate)
            for topic, (centre, bar) in self._bars.items():
                found[topic] = np.bincount(text, weight * centre[term], corpus.size) >= bar
        return found

    def _vectors(self, corpus: Corpus, boilerplate: Flags) -> tuple[Ints, Ints, Floats]:
        """The texts as sparse unit vectors over the examples' terms: the text, term and weight of each entry."""
        size, stems = len(self._stems), corpus.words.stem
        number = np.minimum(np.searchsorted(self._stems, stems), size - 1)
        known = (self._stems[number] == stems) & (self._rarity[number] > 0)
        tokens = np.flatnonzero(known[corpus.word] & (corpus.role < QUERY) & ~boilerplate)
        pairs = np.sort(corpus.tokens.text[tokens].astype(np.int64) * size + number[corpus.word[tokens]])
        text, term = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        weight = self._rarity[term]
        return text, term, weight / np.sqrt(np.bincount(text, weight**2))[text]


def _bar(likeness: Floats, is_member: Flags) -> float:
    """The likeness above which the most members lie, with few others among them. 0 if there is none."""
    order = np.argsort(-likeness, kind="stable")
    gain = np.cumsum(is_member[order] - PRECISION)
    best = int(gain.argmax())
    return float(likeness[order[best]]) if gain[best] > 0 and best + 1 >= FEWEST_EXAMPLES else 0.0
