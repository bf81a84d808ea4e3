"""`antfacets cluster`."""

import time
from pathlib import Path
from typing import Any, BinaryIO

import click

import clustering
from sidecar import jsontext
from sidecar.commands import terminal
from sidecar.commands.flags import load_settings, with_settings
from sidecar.files import batch
from sidecar.files.records import BadInput

_SETTINGS = ("algorithm", "model", "language", "stop_words", "blocked_labels", "budget")
_LOADING = "Loading the model and the kernels, which compile on first use"


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--batch", "is_batch", is_flag=True, required=True, help="FILE has a list of hits on each line.")
@with_settings(*_SETTINGS)
def cluster(file: BinaryIO, is_batch: bool, config: Path | None, **flags: Any) -> None:
    """Find the topics of a file's texts."""
    settings = load_settings(config, {**flags, "upstream": "http://never.asked.invalid"})
    options = {name: getattr(settings, name) for name in _SETTINGS}
    try:
        clustering.check_options(settings.algorithm, settings.model, settings.language)
    except ValueError as error:
        raise terminal.Refusal(error) from None
    try:
        _cluster_batch(file, options)
    except BadInput as error:
        raise terminal.Refusal(error) from None


def _cluster_batch(file: BinaryIO, options: jsontext.Object) -> None:
    from tqdm import tqdm

    with tqdm(desc="Clustering", unit=" lists", delay=1, leave=False, disable=None) as progress:
        for done, line in enumerate(batch.read(file)):
            if not done:  # only now, so that a wrong file is refused at once
                with terminal.working(_LOADING):
                    clustering.warm_up(options["model"])
            started = time.perf_counter()
            result = clustering.cluster(line.records.hits, line.records.query, **options)
            answer = line.answer(result, time.perf_counter() - started)
            with progress.external_write_mode():
                terminal.echo_json(jsontext.dumps(answer))
            progress.update()
