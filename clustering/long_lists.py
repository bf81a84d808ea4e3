"""More hits than can be clustered: find the topics on a sample, and then place every hit in them."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from clustering import pipeline
from clustering.budget import Budget
from clustering.compiled import Flags, Ints
from clustering.labels import vocabulary
from clustering.pipeline import Request
from clustering.text import abbreviations, boilerplate, cleaning
from clustering.text.lexicon import uncut
from clustering.topics import drafts, placing
from clustering.topics.drafts import Draft
from clustering.values import MAX_HITS, Hit, Result, Topic

TOPICS = 20  # a whole collection has more subjects than a search, and they need not fit beside a page of hits

_OPENING = 60  # characters


def cluster(hits: Sequence[str | Hit], request: Request, budget: Budget, progress: Callable[[int], object]) -> Result:
    positions = _shuffled_copies(hits)
    distinct, copies = [hits[each[0]] for each in positions], np.array(list(map(len, positions)))
    # Every so many of the hits. Copies lie side by side, so a text is in the sample as often as its share deserves.
    sample = np.repeat(np.arange(len(distinct)), copies)[np.arange(MAX_HITS) * len(hits) // MAX_HITS]
    result = pipeline.cluster([distinct[at] for at in sample], replace(request, topics=TOPICS), budget)

    found = list(_every(result.topics))
    members = np.zeros((len(found), len(distinct)), bool)
    for row, topic in zip(members, found, strict=True):
        row[sample[list(topic.members)]] = True
    placer = _Placer(request, result.topics)
    named: dict[str, list[Ints]] = {}
    for part in _parts(np.unique(sample), len(distinct)):
        members[:, part], names = placer.place([distinct[at] for at in part], members[:, part])
        for name, holders in names.items():
            named.setdefault(name, []).append(part[holders])
        progress(int(copies[part].sum()))

    rows = {topic.label: row for topic, row in zip(found, members, strict=True)}
    rare = _add_names(rows, named, copies)
    text_of = np.empty(len(hits), np.intp)
    text_of[np.concatenate(positions)] = np.repeat(np.arange(len(distinct)), copies)
    topics = drafts.finish([*_drafts(result.topics, rows, np.ones(len(distinct), bool)), *rare], text_of)
    other = set(range(len(hits))).difference(*(topic.members for topic in topics))
    return replace(result, topics=topics, other=tuple(sorted(other)))


class _Placer:
    """Places one part of the hits at a time. The first part is the sample, from which it learns."""

    def __init__(self, request: Request, topics: Sequence[Topic]) -> None:
        self._request = replace(request, model=replace(request.model, cut=uncut))
        self._labels = [topic.label for topic in _every(topics)]
        self._top = [self._labels.index(topic.label) for topic in topics]
        self._likeness: placing.Likeness | None = None

    def place(self, hits: Sequence[str | Hit], members: Flags) -> tuple[Flags, dict[str, Flags]]:
        """Add to `members`, which is [topic, hit]. Also gives the hits of each name in the vocabulary."""
        texts, corpus = pipeline.analyse(
            hits, self._request, [abbreviations.phrases_of(one)[0] for one in self._labels], None
        )
        if not len(corpus.term):
            return members, {}
        text_of = texts.text_of
        stock = boilerplate.find(corpus, texts.copies).boilerplate
        found = placing.holders(corpus, stock, len(self._labels))
        if self._likeness is None:
            examples = members[self._top][:, np.unique(text_of, return_index=True)[1]]
            self._likeness = placing.Likeness(corpus, stock, examples, found[self._top])
        else:
            found[self._top] |= self._likeness.members(corpus, stock)
        names = vocabulary.Names(self._request.vocabulary, corpus, uncut, self._request.hidden_labels).holders
        return members | found[:, text_of], {name: holders[text_of] for name, holders in names.items()}


def _shuffled_copies(hits: Sequence[str | Hit]) -> list[list[int]]:
    """The positions of each different hit, in an order that looks random and does not depend on that of the hits."""
    found: dict[tuple[int, tuple[str, ...], tuple[str, ...], str], list[int]] = {}
    for position, hit in enumerate(hits):
        titles, snippets = cleaning.fields(hit)
        # Only the first words count, so that another export of the same records gives the same sample.
        opening = "".join("".join([*titles, *snippets[:1]])[: 2 * _OPENING].split())[:_OPENING]
        chance = zlib.crc32(opening.encode(errors="replace"))
        language = hit.language if isinstance(hit, Hit) and isinstance(hit.language, str) else ""
        found.setdefault((chance, tuple(titles), tuple(snippets), language), []).append(position)
    return [found[key] for key in sorted(found)]


def _parts(sample: Ints, size: int) -> list[Ints]:
    """The sample, and then the other texts. Boilerplate shows only in a list, so each is as long and as mixed."""
    others = np.setdiff1d(np.arange(size), sample)
    count = -(-len(others) // MAX_HITS)
    return [sample, *(others[first::count] for first in range(count))]


def _add_names(rows: dict[str, Flags], named: dict[str, list[Ints]], copies: Ints) -> list[Draft]:
    """A name stands for its phrases alone. Returns those that are offered in the list, but not in the sample."""
    rare, taken = [], {label.casefold() for label in rows}
    for name, parts in sorted(named.items()):
        holders = np.zeros(len(copies), bool)
        holders[np.concatenate(parts)] = True
        if name in rows:
            rows[name] = holders
        elif name.casefold() not in taken and vocabulary.is_offered(copies[holders].sum(), copies.sum()):
            rare.append(Draft(name, holders, 0.0))
    return rare


def _drafts(topics: Sequence[Topic], rows: dict[str, Flags], parent: Flags) -> list[Draft]:
    inside = [rows[topic.label] & parent for topic in topics]
    return [
        Draft(topic.label, own, topic.score, subtopics=_drafts(topic.topics, rows, own))
        for topic, own in zip(topics, inside, strict=True)
    ]


def _every(topics: Iterable[Topic]) -> Iterator[Topic]:
    for topic in topics:
        yield topic
        yield from _every(topic.topics)
