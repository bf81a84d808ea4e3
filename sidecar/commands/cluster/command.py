"""`antfacets cluster`."""

import contextlib
import gc
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

import clustering
from sidecar.commands import terminal
from sidecar.commands.cluster import batch, output, reader
from sidecar.commands.cluster.columns import Columns
from sidecar.commands.flags import load_settings, with_settings
from sidecar.outcome import Outcome, WindowTopics
from sidecar.routes.records import BadInput, Records
from sidecar.wire import jsontext

_SETTINGS = ("algorithm", "model", "language", "stop_words", "blocked_labels", "hidden_labels", "vocabulary", "budget")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--query", help="What was searched for. Its words are never a label by themselves.")
@click.option("--json", "as_json", is_flag=True, help="Print the `topics` object, not a tree.")
@click.option(
    "--output",
    "output_path",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Also write every row with its topics, to a .csv, .tsv or .jsonl file.",
)
@click.option("--examples", type=click.IntRange(0), default=2, show_default=True, help="Texts to show under a topic.")
@click.option("--title", metavar="COLUMN", help="The column of titles. By default it is found.")
@click.option("--text", metavar="COLUMN", multiple=True, help="A column of text; repeat it for more.")
@click.option("--id", "id_column", metavar="COLUMN", help="The column of ids. By default `_id`, `id` or the number.")
@click.option("--format", "file_format", type=click.Choice(reader.FORMATS), help="By default it is recognised.")
@click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. By default UTF-8.")
@click.option("--all-rows", is_flag=True, help="A table's first row is its header, and every other is a record.")
@click.option("--batch", "is_batch", is_flag=True, help='Each line is a list of its own: {"id", "query", "docs"}.')
@click.option("--index", metavar="NAME", help="Use the part of the profile for this index. By default, its first.")
@with_settings(*_SETTINGS, "profile")
def cluster(
    file: BinaryIO,
    query: str | None,
    as_json: bool,
    output_path: Path | None,
    examples: int,
    title: str | None,
    text: tuple[str, ...],
    id_column: str | None,
    file_format: str | None,
    encoding: str | None,
    all_rows: bool,
    is_batch: bool,
    index: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Find the topics of a file's texts, with no cluster involved.

    FILE is a saved search response, a JSON array, JSON Lines, CSV, TSV or one text a line.
    `-` is standard input. It may hold 200,000 records and 500 MB. Above 2,000 records, the topics are found
    on a sample, and then every record is placed in them. Such a file is its own profile, unless one is given.
    """
    settings = load_settings(config, {**flags, "upstream": "http://never.asked.invalid"})
    options = {name: getattr(settings, name) for name in _SETTINGS}
    columns = Columns(id_column, title, text)
    if is_batch and (query is not None or file_format or encoding or output_path or columns.named()):
        raise click.UsageError(
            "--batch takes all from its lines; leave out --query, --format, --encoding, --output and the columns"
        )
    if index is not None and not settings.profile:
        raise click.UsageError("--index names a part of a profile; give the file with --profile")
    try:
        clustering.check_options(settings.algorithm, settings.model, settings.language)
        options["profile"] = clustering.Profile.load(settings.profile, index) if settings.profile else None
    except ValueError as error:
        raise terminal.Refusal(error) from None
    name = str(getattr(file, "name", "<stdin>"))
    try:
        if is_batch:
            batch.run(file, options)
            return
        with _no_collector(), output.replacing(output_path, file) if output_path else contextlib.nullcontext() as draft:
            reading = reader.read(file, name, columns, file_format, encoding or "utf-8", all_rows)
            click.echo(terminal.printable(reading.summary), err=True)
            records = reading.records
            outcome, seconds = _cluster_file(records, records.query if query is None else query, options)
            if output_path and draft:
                written = output.write(draft, output_path, reading, outcome.top.topics)
    except BadInput as error:
        raise terminal.Refusal(f"{name}: {error}") from None
    if output_path:
        click.echo(terminal.printable(written), err=True)
    if as_json:
        window = {"window": min(len(records.ids), clustering.MAX_HITS)}  # the others were only placed
        terminal.echo_json(jsontext.dumps(outcome.to_json(seconds) | window, pretty=True))
    else:
        click.echo("\n".join(terminal.tree(outcome, reading.records.hits, examples)))


@contextlib.contextmanager
def _no_collector() -> Iterator[None]:
    """The records stay to the end, so searching them for cycles again and again would waste a fifth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _cluster_file(records: Records, query: str, options: jsontext.Object) -> tuple[Outcome, float]:
    with terminal.working(terminal.LOADING):
        clustering.cluster([], **options)  # loads this one algorithm, where a warm-up would compile them all
    started = time.perf_counter()
    if not options["profile"] and len(records.hits) > clustering.MAX_HITS:
        reading = {name: options[name] for name in ("language", "stop_words")}
        with terminal.working("Learning which words are telling"):
            options = options | {"profile": clustering.learn(records.hits, **reading)}
    # No search waits for this. The budget still fixes the iterations, so a short file's topics are the sidecar's.
    with terminal.progress("Clustering", len(records.hits), " records") as bar:
        result = clustering.cluster_many(records.hits, query, progress=bar.update, **options)
    outcome = Outcome(
        result.status, result.algorithm, result.reason, WindowTopics(records.ids, result.topics, result.other)
    )
    return outcome, time.perf_counter() - started
