"""The public functions. They import the heavy modules when called, so that importing the package stays instant."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from clustering.algorithms.registry import ALGORITHMS, REGISTRY
from clustering.budget import Budget
from clustering.profile.part import Profile
from clustering.values import MAX_HITS, Hit, Key, Result

if TYPE_CHECKING:
    from clustering.background import Background
    from clustering.pipeline import Request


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
    hidden_labels: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
    profile: Profile | None = None,
    subtopics: bool = True,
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
        hidden_labels: Labels that are never given, in any case or inflection. Hiding "index" keeps "vector index".
        vocabulary: Your own names for topics, each with its phrases. A name holds the hits that have any of its
            phrases, and is offered if three or more do, unless nearly all do.
        profile: What `learn` found in the collection that the hits come from. Dull words then make fewer labels.
        subtopics: False saves their time. The top level stays the same.

    Raises:
        ValueError: For an unknown algorithm, a model that cannot be loaded, an empty or repeated entry in the
            vocabulary, or more than `MAX_HITS` hits.
    """
    request = _request(
        hits, query, algorithm, language, model, stop_words, blocked_labels, vocabulary, profile, hidden_labels
    )
    from clustering import pipeline

    return pipeline.cluster(hits, replace(request, subtopics=subtopics), Budget.starting(budget, deadline, clock))


def cluster_many(
    hits: Sequence[str | Hit],
    query: str = "",
    *,
    algorithm: str = "ants",
    budget: float = 2.0,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    blocked_labels: Iterable[str] = (),
    hidden_labels: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
    profile: Profile | None = None,
    progress: Callable[[int], object] = lambda _: None,
) -> Result:
    """As `cluster`, but for any number of hits, and with no deadline.

    Above `MAX_HITS`, about twenty topics are found on a sample of that many. Each hit is then placed in the topics
    whose label it says, and in those whose sampled members it is very like. `progress` is called with the number of
    hits that have been placed since its last call.
    """
    request = _request(
        (), query, algorithm, language, model, stop_words, blocked_labels, vocabulary, profile, hidden_labels
    )
    from clustering import long_lists, pipeline

    unhurried = Budget(budget, math.inf, time.monotonic)
    if len(hits) > MAX_HITS:
        return long_lists.cluster(hits, request, unhurried, progress)
    result = pipeline.cluster(hits, request, unhurried)
    progress(len(hits))
    return result


def ranked_keys(
    hits: Sequence[str | Hit],
    query: str = "",
    *,
    count: int = 30,
    algorithm: str = "ants",
    budget: float = 2.0,
    deadline: float | None = None,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    blocked_labels: Iterable[str] = (),
    hidden_labels: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
    profile: Profile | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> list[Key]:
    """Labels for a caller who finds a topic's hits by searching for its label. The arguments are those of `cluster`.

    The vocabulary's names that would be offered come first. Then come up to `count` phrases of the hits, best first,
    which between them cover the hits and differ in meaning. They are the same under any algorithm.
    """
    check_options(algorithm)
    request = _request(
        hits, query, "ants", language, model, stop_words, blocked_labels, vocabulary, profile, hidden_labels
    )
    from clustering import pipeline

    return pipeline.ranked_keys(hits, request, Budget.starting(budget, deadline, clock), count)


def key_phrases(
    hits: Sequence[str | Hit],
    query: str = "",
    *,
    count: int = 30,
    algorithm: str = "ants",
    budget: float = 2.0,
    deadline: float | None = None,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    blocked_labels: Iterable[str] = (),
    hidden_labels: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
    profile: Profile | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> list[str]:
    """The labels of `ranked_keys`."""
    arguments = locals()
    return [key.label for key in ranked_keys(**arguments)]


def telling_phrases(
    hits: Sequence[str | Hit],
    others: "Sequence[str | Hit] | Background",
    query: str = "",
    *,
    count: int = 30,
    budget: float = 2.0,
    deadline: float | None = None,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    blocked_labels: Iterable[str] = (),
    hidden_labels: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
    profile: Profile | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> dict[str, float]:
    """Up to `count` phrases that `hits` hold more often than `others` do, best first, after the vocabulary's names.

    Each comes with its score as a label, from 0 to 1. The other arguments are those of `cluster`.
    """
    from clustering.background import Background

    longer = hits if isinstance(others, Background) else max(hits, others, key=len)
    request = _request(
        longer, query, "ants", language, model, stop_words, blocked_labels, vocabulary, profile, hidden_labels
    )
    from clustering import contrast

    allowed = Budget.starting(budget, deadline, clock)
    if not isinstance(others, Background):
        others = Background.read(others, language, request.model, allowed)
    return contrast.telling_apart(hits, others, request, allowed, count)


def read_background(
    hits: Sequence[str | Hit], *, budget: float, deadline: float, language: str | None, model: str | None
) -> "Background":
    """The `others` of several calls of `telling_phrases`, which must have the same `language` and `model`."""
    from clustering import loading
    from clustering.background import Background

    return Background.read(hits, language, loading.prepare("ants", model), Budget(budget, deadline, time.monotonic))


def learn(
    hits: Sequence[str | Hit],
    *,
    language: str | None = None,
    stop_words: Iterable[str] = (),
    progress: Callable[[int], object] = lambda _: None,
) -> Profile:
    """Learn which words are telling in a collection, and which are dull. The order of the hits changes nothing.

    It reads the first `SAMPLE_CHARS` characters of up to `SAMPLE_HITS` of the hits. Under 200 hits give a profile that
    changes nothing. `progress` is called with the number of hits that have been read since its last call.
    """
    check_options(language=language)
    from clustering.profile import counting, file

    return Profile(file.pack(counting.learn(hits, language, _strings(stop_words), progress)))


def matching(
    hits: Sequence[str | Hit],
    description: str,
    query: str = "",
    *,
    language: str | None = None,
    model: str | None = None,
    stop_words: Iterable[str] = (),
    vocabulary: Mapping[str, Iterable[str]] | None = None,
) -> list[int]:
    """The positions of the hits that hold all of a description's content words, other than the query's.

    If the description is a name in the vocabulary, they are the hits that hold any of its phrases.
    """
    from clustering import pipeline

    return pipeline.match(hits, description, _request((), query, "ants", language, model, stop_words, (), vocabulary))


def cluster_vectors(rows: Sequence[Sequence[float]], *, iterations: int = 1_000_000, seed: int = 0) -> list[int]:
    """Cluster rows of numbers with the fuzzy ant, by Euclidean distance. Returns each row's cluster, from 0."""
    from clustering.algorithms.numeric import cluster_rows

    return cluster_rows(rows, iterations, seed)


def warm_up(model: str | None = None) -> None:
    """Load the model and all kernels now, not in the first call. Starts no thread, so it may precede a fork."""
    from clustering import loading, precompile

    precompile.load_kernels(lambda: loading.prepare_all(model))


def check_options(algorithm: str = "ants", model: str | None = None, language: str | None = None) -> None:
    """Raise a ValueError that names the option, if one is bad. What the options need is loaded."""
    if algorithm not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {algorithm!r}: choose from {', '.join(ALGORITHMS)}")
    if REGISTRY[algorithm].as_in_2007:  # its stemmer imports nltk, which costs memory, and so waits until now
        from clustering.text.languages import english, with_porter

        with_porter(english())
    if language:
        from clustering.text.languages import named

        if named(language) is None:
            raise ValueError(f"unknown language {language!r}: give an ISO 639-1 code or an English name")
    if model:
        from clustering.vectors.embeddings import load

        load(model)


def _request(
    hits: Sequence[str | Hit],
    query: str,
    algorithm: str,
    language: str | None,
    model: str | None,
    stop_words: Iterable[str],
    blocked_labels: Iterable[str],
    vocabulary: Mapping[str, Iterable[str]] | None,
    profile: Profile | None = None,
    hidden_labels: Iterable[str] = (),
) -> "Request":
    check_options(algorithm)
    if len(hits) > MAX_HITS:
        raise ValueError(f"{len(hits)} hits are too many: the limit is {MAX_HITS}")
    from clustering import loading, pipeline
    from clustering.labels.vocabulary import checked

    words = _strings(stop_words), _strings(blocked_labels), checked(vocabulary), profile, _strings(hidden_labels)
    return pipeline.Request(query or "", algorithm, language, loading.prepare(algorithm, model), *words)


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
