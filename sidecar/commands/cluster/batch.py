"""`cluster --batch`: a line of topics for each line of documents."""

import time
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import simplejson

import clustering
from sidecar.commands import terminal
from sidecar.routes import hit_lists
from sidecar.routes.records import MAX_BYTES, BadInput, Records
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object


def run(file: BinaryIO, options: Object) -> None:
    count = 0
    with terminal.progress("Clustering", 0, " lists") as bar:
        for count, (body, records) in enumerate(_lists(file), 1):
            if count == 1:  # only now, so that a wrong file is refused at once
                terminal.warm_up(options["model"])
            started = time.perf_counter()
            topics = clustering.cluster(records.hits, records.query, subtopics=False, **options).topics
            ms = round((time.perf_counter() - started) * 1000, 2)
            written = [doc.get("id") if isinstance(doc, dict) else None for doc in body["docs"]]  # numbers stay numbers
            ids = [hit.id if own in (None, "") else own for own, hit in zip(written, records.ids, strict=True)]
            clusters = [{"label": topic.label, "docs": [ids[at] for at in topic.members]} for topic in topics]
            with bar.external_write_mode():
                terminal.echo_json(jsontext.dumps({"id": body.get("id", str(count)), "ms": ms, "clusters": clusters}))
            bar.update()
    if not count:
        raise BadInput('the file is empty; each line must hold a list: {"id", "query", "docs"}')


def _lists(file: BinaryIO) -> Iterator[tuple[Object, Records]]:
    """Holds one line at a time, so a batch can be of any length."""
    for number, data in enumerate(iter(partial(file.readline, MAX_BYTES + 1), b""), 1):
        if len(data) > MAX_BYTES:
            raise BadInput(f"line {number} is over the limit of {MAX_BYTES >> 20} MB; shorten its texts")
        try:
            if text := data.decode("utf-8-sig").strip():
                yield (body := jsontext.loads_request(text.encode())), hit_lists.read(body)
        except UnicodeDecodeError:
            raise BadInput(f"line {number} is not UTF-8; save the file as UTF-8 text") from None
        except simplejson.JSONDecodeError as error:
            raise BadInput(f"line {number}: not valid JSON at column {error.colno}; give one list a line") from None
        except ValueError as error:
            raise BadInput(f"line {number}: {error}") from None
