"""Tells the library how well each hit matches, where the scores say so. The weak hits then count for little.

Under OR, a question matches most of an index by its common words, and those hits would describe the index. A search
for one word, or for all of its words, has no weak hits: every match is about it, and the best are merely the shortest.
"""

from collections.abc import Sequence
from dataclasses import replace

from clustering import Hit
from sidecar.search import scoring
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.wire.jsontext import Json

# A good hit has at least this share of the score at each of these ranks. The third hit's counts where fewer than
# ten hits are good.
_SHARE_AT_RANK = {10: 0.85, 3: 0.45}
_CHANGE_SCORES = {"sort", "rescore", "indices_boost"}


def can_be_told(window: Window, text: Text) -> bool:
    """Whether the window's scores tell good hits from weak ones."""
    is_reranked = "ext" in window.body and not window.is_of_all_matches
    is_reordered = is_reranked or not _CHANGE_SCORES.isdisjoint({*window.body, *window.params})
    return not is_reordered and scoring.is_loose(text) and scoring.is_by_words(text)


def least_good_score(scores: Sequence[Json]) -> float | None:
    """None if there are no scores to go by."""
    if not scores or None in scores:
        return None
    best = sorted(map(float, scores), reverse=True)
    least = max(share * best[min(rank, len(best)) - 1] for rank, share in _SHARE_AT_RANK.items())
    return least if least > 0 else None


def marked(texts: Sequence[Hit], scores: Sequence[Json], least: float | None) -> list[Hit]:
    """The hits with their scores. Those are rounded shares of the best, so that a new document seldom changes them."""
    if least is None:
        return list(texts)
    best = max(map(float, scores))
    return [replace(hit, score=round(float(score) / best, 2)) for hit, score in zip(texts, scores, strict=True)]


def are_all_good(texts: Sequence[Hit]) -> bool:
    scores = [hit.score for hit in texts]
    least = least_good_score(scores)
    return least is None or all(score is not None and score >= least for score in scores)
