"""From phrases to labels: spelled as in the source, in their base form, and each given out once."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress

import numpy as np

from clustering.compiled import Flags, Ints, kernel, mix
from clustering.labels.candidates import Spans
from clustering.text import abbreviations, morphemes, usage
from clustering.text.languages import Language
from clustering.text.lexicon import PARTICLE, QUERY, UNACCENTED
from clustering.text.terms import Corpus
from clustering.text.tokens import LOWER, SENTENCE, SPACE, UPPER

# How much a spelling says of the right case, where titles and sentences start with a capital, and if it has no other.
AT_START, SHOUTED = 0.2, 0.2
NO_NOUN = 0.1  # and of the right inflection, if it is a verb's or an adjective's
LONGEST_ACRONYM = 5
EXAMPLES = 40  # occurrences from which a spelling is chosen

_ADDED_ENDINGS = {"fi", "et", "hu", "tr", "ta", "iw"}  # the base form has none, nor a Hebrew prefix
_CASE_ENDINGS = {"ru", "uk", "pl", "cs", "sr", "lt", *_ADDED_ENDINGS}  # the nominative has the shortest
_NOMINATIVE = ("о", "ие", "а", "я", "a", "ы", "и")  # of equally long endings, the likeliest first
_RARE_FORM = 8  # times rarer than the commonest


class Speller:
    def __init__(self, corpus: Corpus, taken: Iterable[str]) -> None:
        self._corpus, tokens = corpus, corpus.tokens
        in_sentence = (tokens.gap < SENTENCE) & (tokens.in_title == 0)
        is_no_noun = (
            (corpus.words.part_of_speech >= usage.ADJECTIVE) & (corpus.words.part_of_speech <= usage.VERB)
        ).take(corpus.word)
        self._writing = tokens.start, tokens.end, in_sentence, is_no_noun, *corpus.characters
        self._in_acronym = corpus.written != corpus.word
        self._has_acronyms = bool(self._in_acronym.any())
        is_marred = corpus.words.traits & (PARTICLE | UNACCENTED) > 0
        self._marred_so_far = np.append(0, is_marred.take(corpus.word).cumsum()) if is_marred.any() else None
        self._texts = set(map(_letters, taken))
        self._terms: set[frozenset[int]] = set()

    def take(self, spans: Spans) -> str | None:
        """The phrase as a label, or None if the result has it already. "Jaguar cars" and "Car" are the same label."""
        words = slice(spans.first[0], spans.last[0] + 1)
        roles = zip(self._corpus.term[words].tolist(), self._corpus.role[words].tolist(), strict=True)
        terms = frozenset([term for term, role in roles if role < QUERY])
        if terms in self._terms:
            return None
        label = self.spell(spans)
        if _letters(label) in self._texts:
            return None
        self._terms.add(terms)
        self._texts.add(_letters(label))
        return label

    def spell(self, spans: Spans) -> str:
        """The phrase as a label. If the hits have both an acronym and its words, it is "the words (ACRONYM)"."""
        is_short = self._in_acronym[spans.first] | self._in_acronym[spans.last] if self._has_acronyms else None
        if is_short is None or not is_short.any() or is_short.all():
            return self._usual(spans)
        words, short = self._usual(_some(spans, ~is_short)), self._usual(_some(spans, is_short))
        texts = self._corpus.tokens.text[spans.first]
        with_short = set(texts[is_short].tolist())
        if len(with_short) == 1 and with_short <= set(texts[~is_short].tolist()):  # one writer's own abbreviation
            return words
        both = f"{words} ({short})"
        if len(abbreviations.phrases_of(both)) > 1:
            return both
        return short if is_short.sum() > 2 * (~is_short).sum() else words  # the acronym is only a part of the phrase

    def _usual(self, spans: Spans) -> str:
        corpus = self._corpus
        if self._marred_so_far is not None:  # by a glued particle, or a missing accent
            flaws = self._marred_so_far[spans.last + 1] - self._marred_so_far[spans.first]
            spans = _some(spans, flaws == flaws.min())
        spans = Spans(spans.first[:EXAMPLES], spans.last[:EXAMPLES])
        language = corpus.languages[corpus.tokens.text[spans.first[0]]]
        if language.code in _CASE_ENDINGS or "oblique" in language.rules:
            spans = _in_base_form(spans, corpus, language)
        start, end = _usual_spelling(spans.first, spans.last, *self._writing)
        first_word, *rest = corpus.source[start:end].split()
        return " ".join([usage.without_particles(first_word, language), *rest])


def _some(spans: Spans, kept: Flags | list[bool]) -> Spans:
    return Spans(spans.first[kept], spans.last[kept])


def _in_base_form(spans: Spans, corpus: Corpus, language: Language) -> Spans:
    """Where nouns have cases, the occurrences that are likeliest to be in the nominative."""
    tokens, oblique_ending = corpus.tokens, language.pattern("oblique")
    places = zip(tokens.start[spans.first].tolist(), tokens.end[spans.last].tolist(), strict=True)
    spelled = [corpus.source[start:end].lower() for start, end in places]
    counts = Counter(spelled)
    # A subject tends to open its clause. That tells "страна" from "стран", which is shorter but a genitive.
    opening = set(compress(spelled, (tokens.gap[spans.first] > SPACE) | (tokens.capital[spans.first] > 0)))

    def obliqueness(one: str) -> tuple[int, ...]:
        oblique = len(oblique_ending.findall(one))
        if language.code == "ru":
            oblique += sum(morphemes.russian(word)[2] for word in one.split())
        if language.code not in _CASE_ENDINGS:
            return (oblique,)
        is_governed = one not in opening and language.code not in _ADDED_ENDINGS
        return oblique, is_governed, len(one), *(not one.endswith(ending) for ending in _NOMINATIVE)

    # A rare spelling may be another word with the same stem.
    ranks = {one: obliqueness(one) for one, count in counts.items() if _RARE_FORM * count >= max(counts.values())}
    best = min(ranks.values())
    return _some(spans, [ranks.get(one) == best for one in spelled])


@kernel
def _usual_spelling(
    first: Ints, last: Ints, start: Ints, end: Ints, in_sentence: Flags, is_no_noun: Flags, points: Ints, kinds: Ints
) -> tuple[int, int]:
    """The start and end of an occurrence with the commonest inflection, in the case that it has in mid-sentence."""
    count = len(first)
    inflection, case = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
    inflection_vote, case_vote = np.empty(count), np.empty(count)
    for i in range(count):
        lower = upper = False
        for at in range(start[first[i]], end[last[i]]):
            inflection[i], case[i] = mix(inflection[i], points[at]), mix(case[i], kinds[at])
            lower, upper = lower or kinds[at] == LOWER, upper or kinds[at] == UPPER
        loudness = SHOUTED if upper and not lower else 1.0
        is_acronym = end[last[i]] - start[first[i]] <= LONGEST_ACRONYM  # "API" beats "APIs"
        inflection_vote[i] = (1.0 if is_acronym else loudness**2) * (NO_NOUN if is_no_noun[last[i]] else 1.0)
        case_vote[i] = loudness * (1.0 if in_sentence[first[i]] else AT_START)
    best, most = 0, (0.0, 0.0)
    for i in range(count):
        for_inflection = for_case = 0.0
        for j in range(count):
            if inflection[j] == inflection[i]:
                for_inflection += inflection_vote[j]
                for_case += case_vote[j] * (case[j] == case[i])
        if (for_inflection, for_case) > most:
            best, most = i, (for_inflection, for_case)
    return start[first[best]], end[last[best]]


def _letters(label: str) -> str:
    """What "Web server", "web-server" and "webserver" have in common."""
    return label.casefold().replace(" ", "").replace("-", "")
