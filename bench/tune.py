"""Tune `clustering.tuning` on every other list of each suite, and report on the lists between them.

python -m bench.tune DATA [--tuning english|foreign] [--only NAME,...] [--generations N]

It prints the values to copy into `clustering/tuning.py`. No measure sees every dull label, so read real ones too.
"""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from pathlib import Path
from statistics import fmean

import click
import cma
import numpy as np
from threadpoolctl import threadpool_limits

from bench import facet_measures, measures, suites
from bench.suites import Case
from clustering import Topic, pipeline, rehearsal, tuning
from clustering.budget import Budget
from clustering.tuning import Tuning

Figures = dict[str, dict[str, float]]  # by suite, and then by measure

# What a unit of each measure is worth, in the mean over a kind of suite.
WORTH = {"bits": 1.0, "apt": 3.0, "true": 2.0, "whole": 1.0, "ami": 2.0, "cover": 0.8, "giant": -2.0, "steady": 1.0}
WORTH |= {"ari": 1.2, "f10": 1.2, "label": 0.6}
# Below these, a unit costs `SHORTFALL` more. They are a little above what the project promises.
AIMS = {
    "english": {"true": 0.94, "whole": 0.98, "ami": 0.26, "cover": 0.83, "steady": 0.85},
    "foreign": {"true": 0.92, "cover": 0.76},
}
SUITE_AIMS = {
    "ambient": {"ari": 0.71, "f10": 0.82, "label": 0.45},
    "moresque": {"ari": 0.42, "f10": 0.75, "label": 0.29},
    "stackoverflow": {"ari": 0.74, "f10": 0.86},
    "banking": {"ari": 0.71, "f10": 0.82},
    "debian_fr": {"ami": 0.18},
    "turkish": {"ari": 0.32, "f10": 0.58},
    "chinese": {"ari": 0.18, "f10": 0.48},
    "russian": {"ari": 0.06, "f10": 0.58},
}
SHORTFALL = 4.0


@dataclass(frozen=True)
class ReadList:
    """The text stages are run once, as no tuning changes them."""

    case: Case
    request: pipeline.Request
    reading: pipeline.Reading
    shortened: pipeline.Reading | None  # without its last two hits; for ordinary searches only

    def measure(self, values: Tuning) -> dict[str, float]:
        topics = self._topics(self.reading, values)
        if self.shortened is None:
            return measures.against_groups(self.case, topics)
        figures = facet_measures.measure(self.case, topics)
        return figures | {"steady": facet_measures.steadiness(topics, self._topics(self.shortened, values))}

    def _topics(self, reading: pipeline.Reading, values: Tuning) -> tuple[Topic, ...]:
        return pipeline.topics(reading, self.request, _budget(), values)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tuning", "name", type=click.Choice(list(AIMS)), default="english")
@click.option("--only", help="The constants to tune. By default, all that are not 0.")
@click.option("--generations", default=30, help="Each tries 12 tunings. With 0, it only reports.")
@click.option("--step", default=0.2, help="The first relative change of a constant.")
def main(data: Path, name: str, only: str | None, generations: int, step: float) -> None:
    start: Tuning = getattr(tuning, name.upper())
    names = only.split(",") if only else [field.name for field in fields(start) if getattr(start, field.name)]
    lists = {path.stem: read(path, english=name == "english") for path in suites.paths(data)}
    halves = [{suite: cases[half::2] for suite, cases in lists.items() if cases} for half in (0, 1)]

    def changed(steps: np.ndarray) -> Tuning:
        return replace(start, **{n: getattr(start, n) * math.exp(s) for n, s in zip(names, steps, strict=True)})

    options = {"seed": 1, "popsize": 12, "CMA_diagonal": True, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(len(names)), step, options)
    with threadpool_limits(1):
        for generation in range(generations):
            tried = search.ask()
            losses = [-worth(measure(halves[0], changed(steps)), name) for steps in tried]
            search.tell(tried, losses)
            click.echo(f"generation {generation + 1}: {-fmean(losses):.3f}", err=True)
        # The centre of the search, as its best try is partly luck.
        tuned = changed(search.mean) if generations else start
        for title, half in zip(("tuning half", "other half"), halves, strict=True):
            for when, values in {"before": start, "after": tuned}.items() if generations else [("now", start)]:
                report(f"{title}, {when}", measure(half, values), name)
    print(", ".join(f"{n}={getattr(tuned, n):.3g}" for n in names))


def read(path: Path, *, english: bool) -> list[ReadList]:
    model, lists = rehearsal.prepare("ants", None), []
    for case in suites.read(path):
        if (case.language == "en") == english:
            request = pipeline.Request(case.query, "ants", None, model)
            shortened = _read(case.hits[:-2], request) if suites.is_ordinary(path) else None
            lists.append(ReadList(case, request, _read(case.hits, request), shortened))
    return lists


def measure(half: dict[str, list[ReadList]], values: Tuning) -> Figures:
    return {suite: measures.means([one.measure(values) for one in lists]) for suite, lists in half.items()}


def worth(figures: Figures, name: str) -> float:
    means, short = measures.means(list(figures.values())), defaultdict(float)
    for key, aim in AIMS[name].items():
        short[key] += max(0.0, aim - means.get(key, aim))
    for suite, row in figures.items():
        for key, aim in SUITE_AIMS.get(suite, {}).items():
            short[key] += max(0.0, aim - row[key]) / 2
    return sum(WORTH[key] * value for key, value in means.items()) - SHORTFALL * sum(short.values())


def report(title: str, figures: Figures, name: str) -> None:
    print(f"\n{title}: {worth(figures, name):.3f}")
    for suite, row in (figures | {"mean": measures.means(list(figures.values()))}).items():
        print(f"  {suite:14}", "  ".join(f"{key} {row[key]:.3f}" for key in WORTH if key in row))


def _read(hits: list, request: pipeline.Request) -> pipeline.Reading:
    return pipeline.read(*pipeline.analyse(hits, request, (), _budget()), _budget())


def _budget() -> Budget:
    return Budget(2.0, math.inf, time.monotonic)


if __name__ == "__main__":
    main()
