"""The default algorithm: a consensus of fuzzy ants over a smoothed, calibrated relation."""

import numpy as np

from clustering.algorithms.ant import LINKS, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Floats, Ints
from clustering.terms import CHARACTER, Corpus


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def group(corpus: Corpus, seed: int, budget: Budget) -> list[tuple[Ints, float]]:
    kept = corpus.role <= CHARACTER
    if len(np.unique(corpus.tokens.text[kept])) < 4:
        return []
    texts, text = np.unique(corpus.tokens.text[kept], return_inverse=True)
    n = len(texts)
    holds = np.zeros((n, corpus.term.max() + 1), bool)
    holds[text, corpus.term[kept]] = True
    spread = holds.sum(0)
    lexical = _unit(holds[:, spread > 1] * np.log(1 + n / spread[spread > 1]).astype(np.float32))
    meaning = _unit(np.add.reduceat(corpus.vectors[corpus.tokens.spelling[kept]], np.searchsorted(text, range(n))))
    meaning = _unit(meaning - 0.7 * meaning.mean(0))
    raw = (lexical @ lexical.T + meaning @ meaning.T) / 2
    np.fill_diagonal(raw, 1)
    near = np.sort(raw, axis=1)[:, -4:-1].mean(1)
    core = np.flatnonzero(near >= min(np.median(near), np.median(near) / 2))
    texts, raw, n = texts[core], raw[np.ix_(core, core)], len(core)
    cosines = raw
    for _ in range(3):
        others = cosines - 2 * np.eye(n, dtype=np.float32)
        weights = np.maximum(others, 0) * (others >= np.sort(others, axis=1)[:, [-max(1, min(7, n // 5))]])
        weights /= np.sqrt(np.maximum(((weights @ cosines) * weights).sum(1, keepdims=True), 1e-9))
        weights += np.eye(n, dtype=np.float32)
        cosines = weights @ cosines @ weights.T
        cosines /= np.sqrt(np.outer(cosines.diagonal(), cosines.diagonal()))
    values = cosines[~np.eye(n, dtype=bool)]
    relation = np.clip((cosines - values.mean()) / (values.std() + 1e-6) + 0.5, 0, 1).astype(np.float32)
    steps = budget.cap(100 * n, 1e-7, 1 / 4)
    homes = [
        sort_into_heaps(World(LINKS, relation, np.zeros(0), 0.01), steps, seed + i, budget, 1e-7) for i in range(3)
    ]
    agreed = np.mean([home[:, None] == home for home in homes], axis=0, dtype=np.float32)
    home = sort_into_heaps(World(LINKS, agreed, np.zeros(0), 0.01), steps, seed, budget, 1e-7)
    groups = [np.flatnonzero(home == heap) for heap in np.flatnonzero(np.bincount(home) > 1)]
    return [(texts[each], float(np.clip(raw[np.ix_(each, each)].mean(), 0, 1))) for each in groups]
