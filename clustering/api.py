"""The public functions. They import the heavy modules when called, so that importing the package stays instant."""

import time
from collections.abc import Callable, Iterable, Sequence

from clustering.budget import Budget
from clustering.values import ALGORITHMS, MAX_HITS, Hit, Result


def cluster(
    hits: Sequence[str | Hit],
    query: str = "",
    *,
    algorithm: str = "ants",
    budget: float = 2.0,
    deadline: float | None = None,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    blocked_labels: Iterable[str] = (),
    clock: Callable[[], float] = time.monotonic,
) -> Result:
    """Group hits into labelled topics. The same hits give the same topics, in any order and in any process.

    Args:
        hits: Texts, or `Hit`s with a title and a snippet.
        query: What was searched for. Its words group nothing, and are never a label by themselves.
        algorithm: One of `ALGORITHMS`.
        budget: Seconds. With the number of hits, it fixes how many iterations are run.
        deadline: The time on `clock` at which to return the best so far, as `capped`. By default, `budget` from now,
            not counting the loading of the first call.
        language: An ISO 639-1 code or English name, for hits that give none. Detected if absent or unknown.
        model: A model2vec folder or Hugging Face id, in place of the built-in English embeddings.
        stop_words: Words to ignore, in any inflection.
        blocked_labels: Words or phrases that no label may contain, in any case or inflection.

    Raises:
        ValueError: For an unknown algorithm, a model that cannot be loaded, or more than `MAX_HITS` hits.
    """
    _check_algorithm(algorithm)
    if len(hits) > MAX_HITS:
        raise ValueError(f"{len(hits)} hits are too many: the limit is {MAX_HITS}")
    from clustering import pipeline

    embeddings = pipeline.prepare(algorithm, model)
    options = pipeline.Options(algorithm, language, embeddings, _strings(stop_words), _strings(blocked_labels))
    return pipeline.run(
        hits, query or "", options, Budget(budget, clock() + budget if deadline is None else deadline, clock)
    )


def matching(hits: Sequence[str | Hit], description: str, query: str = "", *, language: str | None = None) -> list[int]:
    """The positions of the hits that hold all of a description's content words, other than the query's."""
    from clustering.topics.matching import match

    return match(hits, description, query or "", language)


def cluster_vectors(rows: Sequence[Sequence[float]], *, iterations: int = 1_000_000, seed: int = 0) -> list[int]:
    """Cluster rows of numbers with the fuzzy ant, by Euclidean distance. Returns each row's cluster, from 0."""
    from clustering.algorithms.numeric import cluster_rows

    return cluster_rows(rows, iterations, seed)


def warm_up(model: str | None = None) -> None:
    """Load the model and all kernels now, not in the first call. Starts no thread, so it may precede a fork."""
    from clustering import pipeline, precompile

    precompile.load_kernels(lambda: pipeline.prepare_all(model))


def check_options(algorithm: str = "ants", model: str | None = None, language: str | None = None) -> None:
    """Raise a ValueError that names the option, if one is bad."""
    _check_algorithm(algorithm)
    if language:
        from clustering.text.languages import named

        if named(language) is None:
            raise ValueError(f"unknown language {language!r}: give an ISO 639-1 code or an English name")
    if model:
        from clustering.vectors.embeddings import load

        load(model)


def _check_algorithm(algorithm: str) -> None:
    if algorithm not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {algorithm!r}: choose from {', '.join(ALGORITHMS)}")


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
