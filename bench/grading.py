"""Grade more labels: write sheets for a judge, and add the judge's answers to `bench/grades`.

python -m bench.grading sheets LISTS.jsonl... --into FOLDER    # what `bench.labels --lists` wrote
python -m bench.grading add ANSWERS.jsonl...

A sheet shows each search, its first hits, and its ungraded labels in a random order, with no sign of their source.
An answer is a line such as {"search": "jira: login", "great": ["password"], "dull": ["issue"]}.
"""

import json
import random
from collections import defaultdict
from pathlib import Path

import click

from bench import graded

LABELS_A_SHEET = 700


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("lists", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--into", required=True, type=click.Path(file_okay=False, path_type=Path))
def sheets(lists: tuple[Path, ...], into: Path) -> None:
    shown, ungraded = {}, defaultdict(dict)
    for row in (row for path in lists for row in graded.read_lines(path)):
        name = f"{row['index']}: {row['words']}"
        shown[name] = row.get("query", row["words"]), row["hits"]
        pairs = zip(row["labels"], row["grades"], strict=True)
        ungraded[name] |= {graded.plain(label): label for label, grade in pairs if grade is None}
    pages, written = defaultdict(list), 0
    for name, labels in sorted(ungraded.items()):
        if labels:
            query, hits = shown[name]
            order = random.Random(name).sample(sorted(labels.values()), len(labels))
            lines = [f"SEARCH {json.dumps(name, ensure_ascii=False)}", f"TYPED: {query or '(nothing: browsing all)'}"]
            lines += [*(f"HIT: {hit}" for hit in hits), f"LABELS: {json.dumps(order, ensure_ascii=False)}"]
            pages[written // LABELS_A_SHEET].append("\n".join(lines))
            written += len(labels)
    into.mkdir(parents=True, exist_ok=True)
    for number, searches in pages.items():
        (into / f"sheet-{number:02}.txt").write_text("\n\n".join(searches) + "\n", "utf8")
    click.echo(f"{written} labels on {len(pages)} sheets")


@main.command()
@click.argument("answers", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="As for `bench.fit`.")
def add(answers: tuple[Path, ...], data: Path | None) -> None:
    operators = {(one.name, own.words): own.operator for one in graded.collections(data) for own in one.searches}
    records = {(one["index"], one["words"]): one for path in graded.FOLDER.glob("*") for one in graded.read_lines(path)}
    for answer in (answer for path in answers for answer in graded.read_lines(path)):
        index, _, words = answer["search"].partition(": ")
        record = records.setdefault(
            (index, words), {"index": index, "words": words, "operator": operators[index, words]}
        )
        known = {label for grade in graded.GRADES for label in record.get(grade, ())}
        for grade in graded.GRADES:
            if new := set(answer.get(grade, ())) - known:
                record[grade] = sorted({*record.get(grade, ()), *new})
    for name in {index for index, _ in records}:
        own = (json.dumps(record, ensure_ascii=False) for (index, _), record in records.items() if index == name)
        (graded.FOLDER / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in own), "utf8")


if __name__ == "__main__":
    main()
