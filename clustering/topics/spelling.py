"""From phrases to labels: spelled as in the source, and each given out once."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel, mix
from clustering.text import morphemes
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus
from clustering.text.tokens import LOWER, SENTENCE, SPACE, UPPER

# How much a spelling says of the right case, where titles and sentences start with a capital, and if it has no other.
AT_START, SHOUTED = 0.2, 0.2
LONGEST_ACRONYM = 5

_ADDED_ENDINGS = {"fi", "et", "hu", "tr", "ta", "iw"}  # the base form has none, nor a Hebrew prefix
_CASE_ENDINGS = {"ru", "uk", "pl", "cs", "sr", "lt", *_ADDED_ENDINGS}  # the nominative has the shortest
_NOMINATIVE = ("о", "ие", "а", "я", "a", "ы", "и")  # of equally long endings, the likeliest first
_GERMAN_OBLIQUE = re.compile(r"e[nm] |e[rl]n\b|s$")  # digitalen Medien, Kindern, Marktes
_RARE_FORM = 8  # times rarer than the commonest


class Spans(NamedTuple):
    """The first and last tokens of some occurrences of one phrase."""

    first: Ints
    last: Ints
    form: Floats  # how much each looks like a name for something


class Speller:
    def __init__(self, corpus: Corpus, taken: Iterable[str]) -> None:
        self._corpus, tokens = corpus, corpus.tokens
        in_sentence = (tokens.gap < SENTENCE) & (tokens.in_title == 0)
        self._writing = tokens.start, tokens.end, in_sentence, corpus.characters.points, corpus.characters.kinds
        self._in_acronym = corpus.written != corpus.word
        self._texts = set(map(_letters, taken))
        self._terms: set[frozenset[int]] = set()

    def take(self, spans: Spans) -> str | None:
        """The phrase as a label, or None if the result has it already. "Jaguar cars" and "Car" are the same label."""
        corpus = self._corpus
        spans = _in_base_form(_spelled_out(spans, self._in_acronym, corpus.tokens.text), corpus)
        first, last, start, end = _usual_spelling(spans.first, spans.last, spans.form, *self._writing)
        roles = zip(corpus.term[first : last + 1].tolist(), corpus.role[first : last + 1].tolist(), strict=True)
        terms = frozenset([term for term, role in roles if role < QUERY])
        label = " ".join(corpus.source[start:end].split())
        if terms in self._terms or (letters := _letters(label)) in self._texts:
            return None
        self._terms.add(terms)
        self._texts.add(letters)
        return label


def _spelled_out(spans: Spans, in_acronym: Flags, text: Ints) -> Spans:
    """A reader may not know an acronym, so its words are preferred if at least half as many texts have them."""
    short = in_acronym.take(spans.first) | in_acronym.take(spans.last)
    if not np.count_nonzero(short):
        return spans
    texts = text[spans.first]
    kept = short if len(set(texts[short])) > 2 * len(set(texts[~short])) else ~short
    return Spans(spans.first[kept], spans.last[kept], spans.form[kept])


def _in_base_form(spans: Spans, corpus: Corpus) -> Spans:
    """Where nouns have cases, the occurrences that are likeliest to be in the nominative."""
    tokens, code = corpus.tokens, corpus.languages[corpus.tokens.text[spans.first[0]]].code
    if code != "de" and code not in _CASE_ENDINGS:
        return spans
    places = zip(tokens.start[spans.first].tolist(), tokens.end[spans.last].tolist(), strict=True)
    spelled = [corpus.source[start:end].lower() for start, end in places]
    counts = Counter(spelled)
    # A subject tends to open its clause. That tells "страна" from "стран", which is shorter but a genitive.
    free = set(compress(spelled, (tokens.gap[spans.first] > SPACE) | (tokens.capital[spans.first] > 0)))

    def obliqueness(one: str) -> tuple[int, ...]:
        if code == "de":
            return (len(_GERMAN_OBLIQUE.findall(one)),)
        is_bound = one not in free and code not in _ADDED_ENDINGS
        oblique = sum(morphemes.russian(word)[2] for word in one.split()) if code == "ru" else 0
        return oblique, is_bound, len(one), *(not one.endswith(ending) for ending in _NOMINATIVE)

    # A rare spelling may be another word with the same stem.
    ranks = {one: obliqueness(one) for one, count in counts.items() if _RARE_FORM * count >= max(counts.values())}
    best = min(ranks.values())
    kept = [ranks.get(one) == best for one in spelled]
    return Spans(spans.first[kept], spans.last[kept], spans.form[kept])


@kernel
def _usual_spelling(
    first: Ints, last: Ints, form: Floats, start: Ints, end: Ints, in_sentence: Flags, points: Ints, kinds: Ints
) -> tuple[int, int, int, int]:
    """The inflection that most often names something, in the case that it has in the middle of a sentence.

    Returns the first and last token of an occurrence that is spelled so, and where its characters start and end.
    """
    count = len(first)
    inflection, case = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
    calm, weight = np.empty(count), np.empty(count)
    for i in range(count):
        lower = upper = False
        for at in range(start[first[i]], end[last[i]]):
            inflection[i], case[i] = mix(inflection[i], points[at]), mix(case[i], kinds[at])
            lower, upper = lower or kinds[at] == LOWER, upper or kinds[at] == UPPER
        loudness = SHOUTED if upper and not lower else 1.0
        weight[i] = loudness * (1.0 if in_sentence[first[i]] else AT_START)
        calm[i] = loudness**2 if end[last[i]] - start[first[i]] > LONGEST_ACRONYM else 1.0  # "API" beats "APIs"
    best, most = 0, (0.0, 0.0)
    for i in range(count):
        named = cased = 0.0
        for j in range(count):
            if inflection[j] == inflection[i]:
                named, cased = named + form[j] * calm[j], cased + weight[j] * (case[j] == case[i])
        if (named, cased) > most:
            best, most = i, (named, cased)
    return first[best], last[best], start[first[best]], end[last[best]]


def _letters(label: str) -> str:
    """What "Web server", "web-server" and "webserver" have in common."""
    return label.casefold().replace(" ", "").replace("-", "")
