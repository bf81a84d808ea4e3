"""Tune `clustering.tuning`, and report each collection under a tuning that was chosen without it.

python -m bench.tune DATA [--tuning english|foreign] [--only NAME,...] [--tries N]

It tries random changes of today's values, and takes the mean of the best quarter. It prints the values that all
collections choose. Copy them only if the collections gain when left out, and if real labels still read well.
"""

import math
import time
from dataclasses import dataclass, fields, replace
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from bench import facet_measures, measures, suites
from bench.suites import Case
from clustering import loading, pipeline, tuning
from clustering.budget import Budget
from clustering.topics import drafts
from clustering.tuning import Tuning

Figures = dict[str, float]  # by measure

# What a unit of each measure is worth. Labels that are less true than the project promises cost more.
WORTH = {"bits": 1.0, "apt": 3.0, "true": 2.0, "whole": 1.0, "ami": 2.0, "cover": 0.8, "giant": -2.0}
WORTH |= {"ari": 1.2, "f10": 1.2, "label": 0.6}
LEAST_TRUE, SHORTFALL = 0.92, 4.0


@dataclass(frozen=True)
class ReadList:
    """The text stages are run once, as no tuning changes them."""

    case: Case
    is_ordinary: bool
    request: pipeline.Request
    reading: pipeline.Reading

    def measure(self, values: Tuning) -> Figures:
        topics = drafts.finish(
            pipeline.topics(self.reading, self.request, _budget(), values), self.reading.texts.text_of
        )
        return (facet_measures.measure if self.is_ordinary else measures.against_groups)(self.case, topics)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tuning", "name", type=click.Choice(["english", "foreign"]), default="english")
@click.option("--only", help="The constants to tune. By default, all fractional ones.")
@click.option("--tries", type=click.IntRange(4), default=16, help="Each takes about five seconds.")
@click.option("--step", default=0.1, help="The usual relative change of a constant.")
def main(data: Path, name: str, only: str | None, tries: int, step: float) -> None:
    start: Tuning = getattr(tuning, name.upper())
    names = only.split(",") if only else [field.name for field in fields(start) if field.type is float]
    collections = {path.stem: lists for path in suites.paths(data) if (lists := read(path, name == "english"))}

    def changed(steps: np.ndarray) -> Tuning:
        pairs = zip(names, steps, strict=True)
        return replace(start, **{n: type(old := getattr(start, n))(old * math.exp(s)) for n, s in pairs})

    def best(worths: np.ndarray) -> Tuning:
        return changed(tried[np.argsort(-worths.sum(axis=1))[: tries // 4]].mean(axis=0))

    tried = np.random.default_rng(0).normal(0, step, (tries, len(names)))
    with threadpool_limits(1):
        worths = np.array([[worth(measure(one, changed(steps))) for one in collections.values()] for steps in tried])
        print("today -> tuned on the other collections")
        for at, (collection, lists) in enumerate(collections.items()):
            today, left_out = measure(lists, start), measure(lists, best(np.delete(worths, at, axis=1)))
            print(f"{collection:14}", *(f"{key} {today[key]:.3f} -> {left_out[key]:.3f} " for key in today))
    print(", ".join(f"{n}={getattr(best(worths), n):.3g}" for n in names))


def read(path: Path, english: bool) -> list[ReadList]:
    model, lists = loading.prepare("ants", None), []
    for case in suites.read(path):
        if (case.language == "en") == english:
            request = pipeline.Request(case.query, "ants", None, model)
            reading = pipeline.read(*pipeline.analyse(case.hits, request, (), _budget()), _budget())
            lists.append(ReadList(case, suites.is_ordinary(path), request, reading))
    return lists


def measure(lists: list[ReadList], values: Tuning) -> Figures:
    return measures.means([one.measure(values) for one in lists])


def worth(figures: Figures) -> float:
    untrue = max(0.0, LEAST_TRUE - figures.get("true", 1))
    return sum(WORTH[key] * value for key, value in figures.items()) - SHORTFALL * untrue


def _budget() -> Budget:
    return Budget(2.0, math.inf, time.monotonic)


if __name__ == "__main__":
    main()
