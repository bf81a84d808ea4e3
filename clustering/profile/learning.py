"""From hits to what a profile holds."""

from collections.abc import Callable, Sequence

import numpy as np

from clustering.compiled import Floats, Ints
from clustering.profile import counting, heaps
from clustering.profile.file import COUNTS, Learnt
from clustering.values import Hit

FEWEST_DOCUMENTS = 200  # fewer cannot show how a word spreads


def learn(
    hits: Sequence[str | Hit],
    language: str | None,
    stop_words: Sequence[str],
    progress: Callable[[int], object],
    sort: Callable[[Floats], list[Ints]] = heaps.sort,
) -> Learnt:
    """`sort` gives several opinions on each document's heap. The benchmarks try others than the ants'."""
    counted = counting.count(hits, language, stop_words, progress)
    times, documents = counted.times, counted.times.shape[0]
    has_words = np.diff(times.indptr) > 0
    if has_words.sum() < FEWEST_DOCUMENTS:
        return Learnt(documents=documents, words=[], languages=[], pairs=[], counts={name: [] for name in COUNTS})
    times = times[has_words]
    holds = times.sign().astype(np.float64)
    together = heaps.together(holds, sort(heaps.vectors_of(times[:, : len(counted.words)])))
    counts = holds.sum(axis=0), times.sum(axis=0), counted.titled, counted.led, counted.followed, 1000 * together
    return Learnt(
        documents=documents,
        words=counted.words,
        languages=counted.languages,
        pairs=counted.pairs.ravel().tolist(),
        counts={name: np.rint(row).astype(int).tolist() for name, row in zip(COUNTS, counts, strict=True)},
    )
