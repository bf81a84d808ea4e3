"""Each frontend as a search page with a facet of topics and one on `colour`, behind the same few actions."""

import contextlib
import json
import select
import subprocess
from dataclasses import dataclass
from pathlib import Path

from opensearchpy import FacetedSearch, OpenSearch, TermsFacet

PAGE_SIZE = 10


@dataclass(frozen=True)
class View:
    """What the user sees."""

    total: int
    ids: list[str]
    facets: dict[str, dict[str, int]]
    selected: list[str]

    @property
    def topics(self):
        return next(counts for name, counts in self.facets.items() if name != "colour")

    @property
    def colours(self):
        return self.facets["colour"]


class NodePage:
    """The actions that a script beside this file gives to `serve.js`."""

    def __init__(self, process):
        self._process = process

    def __getattr__(self, action):
        def act(*values):
            print(json.dumps([action, *values]), file=self._process.stdin, flush=True)
            answered, _, _ = select.select([self._process.stdout], [], [], 60)
            assert answered, f"the frontend showed nothing after {action}{values}"
            line = self._process.stdout.readline()
            assert line, f"the frontend failed on {action}{values}: see its standard error"
            return View(**json.loads(line))

        return act


@contextlib.contextmanager
def node_page(node, script, url, index, field, operator):
    options = {"url": url, "index": index, "field": field, "pageSize": PAGE_SIZE, "operator": operator}
    command = ["node", str(Path(__file__).with_name(script)), json.dumps(options)]
    with subprocess.Popen(command, env=node, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield NodePage(process)
        finally:
            process.kill()


class FacetedPage:
    """A web application around FacetedSearch, which keeps the text, the filters and the page in its URL."""

    def __init__(self, url, name, field):
        class Jaguars(FacetedSearch):
            using = OpenSearch(url)
            index = name
            fields = ("title", "body")
            facets = {field: TermsFacet(field=field, size=50), "colour": TermsFacet(field="colour")}  # noqa: RUF012

        self._search = Jaguars
        self._text = ""
        self._filters = {}

    def search(self, text):
        self._text = text
        return self.clear()

    def click(self, facet, value):
        self._filters[facet] = sorted({*self._filters.get(facet, ())} ^ {value})
        return self.page(1)

    def clear(self):
        self._filters = {}
        return self.page(1)

    def page(self, number):
        reply = self._search(self._text, self._filters)[(number - 1) * PAGE_SIZE : number * PAGE_SIZE].execute()
        facets = reply.facets.to_dict()
        return View(
            reply.hits.total.value,
            [hit.meta.id for hit in reply],
            {name: {key: count for key, count, _ in buckets} for name, buckets in facets.items()},
            [key for buckets in facets.values() for key, _, selected in buckets if selected],
        )


def all_ids(page, view):
    """Turn every page of the results, and come back to the first. Paging must change nothing but the hits."""
    ids = list(view.ids)
    later = range(2, -(-view.total // PAGE_SIZE) + 1)
    for number in later:
        turned = page.page(number)
        assert (turned.total, turned.facets) == (view.total, view.facets)
        ids += turned.ids
    if later:
        assert page.page(1) == view
    assert len(ids) == len(set(ids)) == view.total
    return set(ids)
