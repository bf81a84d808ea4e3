"""Fit the ranker to graded labels, and see how it does on collections that it was not fitted to.

python -m bench.fit [DATA] [--without FEATURE,...] [--write]

With --write it replaces `clustering/labels/ranker.json`. Without DATA it has only the demo's Wikipedia.
The figures come from the library alone. `bench.labels` measures the same models through a real sidecar.
"""

import json
import math
import random
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from bench import graded, made_up, windows
from bench.graded import Collection, Search
from clustering import Hit, Profile, pipeline
from clustering.budget import Budget
from clustering.labels import features, keys, ranker
from clustering.labels.ranker import Ranker
from clustering.labels.ranking import Ranking
from clustering.labels.spelling import Speller
from clustering.labels.vocabulary import Names
from clustering.text import abbreviations
from clustering.vectors import embeddings

TARGETS = {"great": 1.0, "good": 0.6, "dull": 0.0, "broken": 0.0, "off": 0.0}
TREES, DEPTH = 200, 5
FEW_HITS = 20
SHOWN = 10


@dataclass(frozen=True)
class View:
    """One way in which the product may meet a search: with or without a profile, with all its hits or a few."""

    collection: Collection
    search: Search
    name: str
    ranking: Ranking
    text_of: np.ndarray
    values: dict[str, np.ndarray]  # each feature's, for each candidate
    targets: np.ndarray  # NaN for a candidate that has no grade

    def matrix(self, names: list[str]) -> np.ndarray:
        return np.array([self.values[name] for name in names])

    def keys(self, fitted: Ranker, count: int = SHOWN) -> list:
        scores = fitted.score_features(self.matrix(fitted.features))
        return keys.choose(replace(self.ranking, scores=scores), np.bincount(self.text_of), count)


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--without", default="", help="Features to leave out, to see what they earn.")
@click.option("--write", "replaces", is_flag=True, help="Replace the built-in ranker.")
@click.option("--cluster", "url", help="A throw-away OpenSearch that is running, in place of a new one.")
def main(data: Path | None, without: str, replaces: bool, url: str | None) -> None:
    names = [name for name in features.FEATURES if name not in without.split(",")]
    if unknown := set(without.split(",")) - {"", *features.FEATURES}:
        raise click.BadParameter(f"there is no feature {', '.join(sorted(unknown))}")
    views = read_views(graded.collections(data), url)
    left_out = fit_each_left_out(views, names)
    rankers = {family: Ranker.of(fitted) for family, fitted in left_out.items()}
    report(views, rankers)
    chances = calibrate(views, rankers)
    for family, fitted in left_out.items():
        write(fitted | {"chances": chances}, left_out_path(family))
    path = ranker.BUILT_IN if replaces else windows.CACHE / "ranker.json"
    write(fit(views, names) | {"chances": chances}, path)
    click.echo(f"The ranker is in {path}")


def read_views(collections: list[Collection], url: str | None = None) -> list[View]:
    fetched, views = windows.of(collections, url), []
    for collection in collections:
        profile = windows.profile(collection)
        profiles = {"profile": profile} if profile else {}
        for search in collection.searches:
            own = fetched[collection.name, search.words]
            few = random.Random(search.words).sample(own.for_topics[:50], min(FEW_HITS, len(own.for_topics)))
            views += _views(collection, search, own.query, own.for_keys, "keys", {"none": None, **profiles})
            views += _views(collection, search, own.query, few, "few", {"none": None})
            if profile and own.for_topics != own.for_keys:
                views += _views(collection, search, own.query, own.for_topics, "topics", {"profile": profile})
    for collection, search, query, hits in made_up.lists():
        views += _views(collection, search, query, hits, "made up", {"none": None})
    return views


def fit(views: list[View], names: list[str]) -> dict:
    """The ranker's file, but for its chances."""
    rows = np.hstack([view.matrix(names)[:, ~np.isnan(view.targets)] for view in views]).T
    targets = np.concatenate([view.targets[~np.isnan(view.targets)] for view in views])
    # A logistic fit to shares: a good label is an example of both classes, weighted by its target.
    raised, lowered = targets > 0, targets < 1
    trees = HistGradientBoostingClassifier(
        learning_rate=0.08,
        max_iter=TREES,
        max_depth=DEPTH,
        min_samples_leaf=60,
        l2_regularization=20,
        max_features=0.25,
        max_bins=63,
        monotonic_cst=[(name in features.ONLY_RAISE) - (name in features.ONLY_LOWER) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(
        np.vstack((rows[raised], rows[lowered])),
        np.repeat([1, 0], [raised.sum(), lowered.sum()]),
        np.concatenate((targets[raised], 1 - targets[lowered])),
    )
    # scikit-learn has no public way to read these trees, so the export is checked against its predictions.
    tested, thresholds, leaves = zip(*(_complete(tree.nodes) for [tree] in trees._predictors), strict=True)
    leaves = np.array(leaves)
    leaves[0] += trees._baseline_prediction.item()
    fitted = {"features": names, "tested": tested, "thresholds": thresholds, "leaves": leaves.round(4).tolist()}
    fitted["chances"] = [[0, 1], [0, 1]]
    some = rows[:: 1 + len(rows) // 2000]
    errors = Ranker.of(fitted).score_features(np.ascontiguousarray(some.T)) - trees.predict_proba(some)[:, 1]
    if np.abs(errors).mean() > 0.002:
        raise SystemExit("the exported trees do not score as scikit-learn's do")
    return fitted


def fit_each_left_out(views: list[View], names: list[str]) -> dict[str, dict]:
    """For each family of collections, a ranker that was fitted without it. A lone family gives up each other search."""
    families = sorted({view.collection.family for view in views} - {made_up.NAME})
    if len(families) == 1:
        click.echo("There is only one family of collections, so half of the searches below were fitted to.")
        return {families[0]: fit([view for view in views if len(view.search.words) % 2], names)}
    return {family: fit([view for view in views if view.collection.family != family], names) for family in families}


def calibrate(views: list[View], rankers: dict[str, Ranker]) -> list[list[float]]:
    """Scores, and the chance that a chosen label with each is good, by a logistic fit on the collections left out."""
    scores, are_good = [], []
    for view in views:
        if view.name.startswith("keys"):
            own = rankers[view.collection.family].score_features(view.matrix(rankers[view.collection.family].features))
            best = [row for row in np.argsort(-own)[: 2 * SHOWN] if not np.isnan(view.targets[row])]
            scores += own[best].tolist()
            are_good += (view.targets[best] > 0).tolist()
    curve, points = LogisticRegression(C=100).fit(np.array(scores)[:, None], are_good), np.linspace(0, 1, 21)
    return [points.round(2).tolist(), curve.predict_proba(points[:, None])[:, 1].round(3).tolist()]


def report(views: list[View], rankers: dict[str, Ranker]) -> None:
    """The first ten keys of each search. AUC is how well the scores tell all its good labels from its poor ones."""
    rows = defaultdict(list)
    for view in views:
        if view.name in ("keys, profile", "keys, none"):
            fitted, is_graded = rankers[view.collection.family], ~np.isnan(view.targets)
            row = graded.figures([view.search.grade(key.label) for key in view.keys(fitted)])
            if len(set(are_good := view.targets[is_graded] > 0)) > 1:
                row["AUC"] = roc_auc_score(are_good, fitted.score_features(view.matrix(fitted.features))[is_graded])
            rows[f"all, {view.search.kind}, {view.name.partition(', ')[2]}"].append(row)
            if view.name == "keys, profile" or not view.collection.is_indexed:
                rows[view.collection.name].append(row)
    columns = ("good", "great", "keys", "ungraded", "AUC")
    print(f"{'':26}", *(f"{column:>8}" for column in columns))
    for title in sorted(rows, key=lambda title: (title.startswith("all,"), title)):
        means = (fmean([row[column] for row in rows[title] if column in row] or [math.nan]) for column in columns)
        print(f"{title:26}", *(f"{mean:8.3f}" for mean in means))


def left_out_path(family: str) -> Path:
    return windows.CACHE / f"ranker-without-{family}.json"


def write(fitted: dict, path: Path) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in fitted.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _views(
    collection: Collection, search: Search, query: str, hits: list[Hit], name: str, profiles: dict[str, Profile | None]
) -> list[View]:
    request = pipeline.Request(query, "ants", None, embeddings.load(None))
    budget = Budget(2.0, math.inf, time.monotonic)
    reading = pipeline.read(*pipeline.analyse(hits, request, (), budget), budget)
    if reading is None:
        return []
    tuning = pipeline.tuning_for(reading.corpus, request.model)
    evidence = pipeline.gather_evidence(reading, request, tuning)
    if not evidence.candidates.size:
        return []
    ranking = Ranking(evidence, np.zeros(0), Names((), reading.corpus, request.model.cut), tuning)
    speller, found = Speller(reading.corpus, ()), ranking.evidence.candidates
    labels = (speller.spell(found.spans(row)) for row in range(found.size))
    grades = (search.grade(label) or search.grade(abbreviations.phrases_of(label)[0]) for label in labels)
    targets, views = np.array([TARGETS.get(grade, math.nan) for grade in grades]), []
    for title, profile in profiles.items():
        known = replace(ranking.evidence, profile=profile and profile.table)
        values = dict(zip(features.FEATURES, features.describe(known, list(features.FEATURES)), strict=True))
        views.append(View(collection, search, f"{name}, {title}", ranking, reading.texts.text_of, values, targets))
    return views


def _complete(nodes: np.ndarray) -> tuple[list[int], list[float], list[float]]:
    """One of scikit-learn's trees as a complete one, in which both children of an early leaf are that leaf."""
    level, tested, thresholds = [nodes[0]], [], []
    for _ in range(DEPTH):
        tested += [int(node["feature_idx"]) for node in level]
        thresholds += [float(str(np.float32(node["num_threshold"]))) for node in level]
        level = [node if node["is_leaf"] else nodes[node[side]] for node in level for side in ("left", "right")]
    return tested, thresholds, [float(node["value"]) for node in level]


if __name__ == "__main__":
    main()
