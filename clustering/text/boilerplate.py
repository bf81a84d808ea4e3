"""Text that hits share because of where they come from: footers, menus, site names, stock headings and quotes."""

from functools import cache
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Hashes, Ints, any_in_run, intern, kernel, mix, spread
from clustering.text import frames
from clustering.text.lexicon import NUMBER, QUERY, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import FIELD, SENTENCE

FEWEST_TEXTS = 5  # what fewer share may well be their subject
RUN = 4  # tokens, for boilerplate that is neither a sentence nor at the edge of a field
LONG_SENTENCE = 8  # tokens; one so long is the same sentence with another date or number in it
FOOTER_SHARE = 0.05  # of the texts; a rarer footer does little harm
MOST_FOOTERS = 50  # with more, the texts are simply made of stock sentences, and testing each would be slow
LONG_LIST = 20  # texts; among so many, one may lack the boilerplate, as when it was cut short
COHERENCE = 1.5  # texts that are this much more alike than others, a sentence aside, share it for its subject


class Repeats(NamedTuple):
    """For each token, what is known of its sentence."""

    boilerplate: Flags
    repeated: Ints  # if other texts have the same sentence, how many content words it has; else 0
    title_tail: Flags  # a later part of a title, without the query: in "Kettles | Acme", "Acme"


def find(corpus: Corpus) -> Repeats:
    term, role, tokens = corpus.term, corpus.role, corpus.tokens
    starts, sentence, holders = _sentences(term, role, tokens.gap, tokens.text)
    repeated, title_tail, trailing = _describe(starts, holders, corpus)
    nearly_all = max(FEWEST_TEXTS, corpus.size - (corpus.size >= LONG_LIST))
    boilerplate = holders >= nearly_all
    if ((spread(term, tokens.text).take(term) >= nearly_all) & (role < QUERY)).any():
        _mark_runs(term, tokens.gap, tokens.text, nearly_all, boilerplate)
    suspect = trailing & (holders >= max(FEWEST_TEXTS, FOOTER_SHARE * corpus.size))
    if suspect.any():
        # Fragments of a quote start at different sentences, so its first ones are in fewer texts than its last.
        long = np.bincount(sentence)[sentence] >= LONG_SENTENCE * holders
        ends_so = np.zeros(corpus.size, bool)
        ends_so[tokens.text[suspect & (tokens.in_title == 0)]] = True
        quoted = suspect | (trailing & ends_so[tokens.text] & (holders >= frames.FEWEST_TEXTS) & long)
        suspect = quoted if len(_distinct(sentence[quoted])) <= MOST_FOOTERS else suspect
    content, size = (role == WORD) & ~boilerplate, np.int64(corpus.size)

    def alike_without(ignored: Flags) -> frames.Alike:
        pairs = cache(lambda: np.divmod(_distinct((term * size + tokens.text)[content & ~ignored]), size))
        return lambda texts: _alike_anyway(*pairs(), np.bincount(texts, None, corpus.size) > 0)

    if 0 < len(footers := _distinct(sentence[suspect])) <= MOST_FOOTERS:
        alike = alike_without(np.isin(sentence, footers))
        for own in (sentence == footer for footer in footers):
            if not alike(tokens.text[own].tolist()):
                boilerplate |= own
    boilerplate |= frames.find(corpus, alike_without)
    return Repeats(boilerplate, repeated, title_tail)


def _distinct(numbers: Ints) -> Ints:
    """As `np.unique`, at a tenth of its cost."""
    numbers = np.sort(numbers)
    return np.concatenate((numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]))


@kernel
def _sentences(term: Ints, role: Ints, gap: Ints, text: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each sentence starts; and for each token, its sentence's number and how many texts have that sentence."""
    starts, texts = np.empty(len(term) + 1, np.int32), np.empty(len(term), np.int32)
    hashes, place, count = np.zeros(len(term), np.uint64), np.empty(len(term), np.int32), 0
    for i in range(len(term)):
        if gap[i] >= SENTENCE:
            starts[count], texts[count], count = i, text[i], count + 1
        place[i] = count - 1
    starts[count] = len(term)
    for i in range(len(term)):
        if role[i] != NUMBER or starts[place[i] + 1] - starts[place[i]] < LONG_SENTENCE:
            hashes[place[i]] = mix(hashes[place[i]], term[i])
    numbers = intern(hashes[:count])[0]
    counts, sentence, holders = spread(numbers, texts[:count]), np.empty_like(place), np.empty_like(place)
    for i in range(len(term)):
        sentence[i], holders[i] = numbers[place[i]], counts[numbers[place[i]]]
    return starts[: count + 1], sentence, holders


def _describe(starts: Ints, holders: Ints, corpus: Corpus) -> tuple[Ints, Flags, Flags]:
    """`repeated`, `title_tail`, and whether a token is in repeated sentences that end a field.

    They may fill it only if they are several and there is a title, as when a search matched nothing but a quote.
    """
    first, tokens = starts[:-1].astype(np.intp), corpus.tokens
    shared, later, in_title = holders[first] > 1, tokens.gap[first] == SENTENCE, tokens.in_title[first] > 0
    repeated = np.add.reduceat(corpus.role == WORD, first, dtype=np.int32) * shared
    title_tail = in_title & later & ~np.logical_or.reduceat(corpus.role == QUERY, first)
    last = np.append(~later[1:], True)
    below_title = np.append(False, in_title[:-1] & ~in_title[1:] & (np.diff(tokens.text[first]) == 0))
    fits = shared & (later | (below_title & ~last))
    # What follows a colon is one with what leads to it: the message of "web1 sshd[7]: Connection closed" is no footer.
    leads = (corpus.characters.points.take(tokens.start[first] - 2) != ord(":")) | ~later
    fits = ~any_in_run(leads, ~fits)
    misfits = np.cumsum(~fits)
    trailing = fits & (misfits == misfits[last][np.cumsum(~later) - 1])
    lengths = starts[1:] - first
    return repeated.repeat(lengths), title_tail.repeat(lengths), trailing.repeat(lengths)


@kernel
def _mark_runs(term: Ints, gap: Ints, text: Ints, nearly_all: int, boilerplate: Flags) -> None:
    """Mark the long runs, and the beginnings and endings of fields, that nearly all texts have."""
    count = len(term)
    hashes: Hashes = np.zeros((3, count), np.uint64)
    for i in range(count):
        hashes[0, i] = mix(np.uint64(0) if gap[i] == FIELD else hashes[0, i - 1], term[i])
        back = count - 1 - i
        hashes[1, back] = mix(np.uint64(0) if i == 0 or gap[back + 1] == FIELD else hashes[1, back + 1], term[back])
        for j in range(i, i + RUN):
            hashes[2, i] = mix(hashes[2, i], term[j] if j < count and text[j] == text[i] else -2 - i)
    for kind in range(3):
        numbers = intern(hashes[kind])[0]
        holders = spread(numbers, text)
        for i in range(count):
            if holders[numbers[i]] >= nearly_all:
                boilerplate[i : i + (RUN if kind == 2 else 1)] = True


def _alike_anyway(term: Ints, text: Ints, holds: Flags) -> bool:
    """Whether some texts share more terms with each other than with the rest. A text has each of its terms once."""
    inside, outside = (np.bincount(term, part[text]) for part in (holds, ~holds))
    share, holders = inside / np.maximum(inside + outside, 1), holds.sum()
    within, between = (share * (inside - 1)).sum(), (share * outside).sum()
    return bool(within * (len(holds) - holders) >= COHERENCE * between * (holders - 1))
