"""From phrases to labels: spelled as in the source, and each given out once."""

from collections.abc import Iterable
from typing import NamedTuple

from clustering.compiled import Floats, Ints
from clustering.text.languages import fold
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus
from clustering.text.tokens import SENTENCE

# How much a spelling says of the right case, where titles and sentences start with a capital, and if it has no other.
AT_START, SHOUTED = 0.2, 0.3


class Spans(NamedTuple):
    """The first and last tokens of some occurrences of one phrase."""

    first: Ints
    last: Ints
    form: Floats | None = None  # how much each looks like a name for something


class Speller:
    def __init__(self, corpus: Corpus, taken: Iterable[str]) -> None:
        self._corpus = corpus
        self._texts = set(map(_letters, taken))
        self._terms: set[frozenset[int]] = set()

    def take(self, spans: Spans) -> str | None:
        """The phrase as a label, or None if the result has it already. "Jaguar cars" and "Car" are the same label."""
        corpus, span = self._corpus, slice(spans.first[0], spans.last[0] + 1)
        roles = zip(corpus.term[span].tolist(), corpus.role[span].tolist(), strict=True)
        terms = frozenset(term for term, role in roles if role < QUERY)
        if terms in self._terms or _letters(text := self._spell(spans)) in self._texts:
            return None
        self._terms.add(terms)
        self._texts.add(_letters(text))
        return text

    def _spell(self, spans: Spans) -> str:
        """The inflection that most often names something, in the case that it has in the middle of a sentence."""
        source, tokens = self._corpus.source, self._corpus.tokens
        places = zip(tokens.start[spans.first].tolist(), tokens.end[spans.last].tolist(), strict=True)
        found = [source[start:end] for start, end in places]
        if found.count(found[0]) == len(found):
            return " ".join(found[0].split())
        forms = [1.0] * len(found) if spans.form is None else spans.form.tolist()
        inside = ((tokens.gap[spans.first] < SENTENCE) & (tokens.in_title[spans.first] == 0)).tolist()
        folded = {text: fold(text) for text in dict.fromkeys(found)}
        inflections, cases = dict.fromkeys(folded.values(), 0.0), dict.fromkeys(folded, 0.0)
        for text, form, in_sentence in zip(found, forms, inside, strict=True):
            inflections[folded[text]] += form
            cases[text] += (1.0 if in_sentence else AT_START) * (SHOUTED if text.isupper() else 1.0)
        return " ".join(max(folded, key=lambda text: (inflections[folded[text]], cases[text])).split())


def _letters(label: str) -> str:
    """What "Web server", "web-server" and "webserver" have in common."""
    return label.casefold().replace(" ", "").replace("-", "")
