"""Prints what the check finds: as it goes, for people, or at the end, as JSON."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import click

from clustering import Topic
from sidecar.commands import terminal
from sidecar.commands.check.flaws import Flaw
from sidecar.commands.check.probe import Tried
from sidecar.commands.remote.findings import Finding, ms
from sidecar.routes.records import counted
from sidecar.search.selection import ALL_FIELD, FIELD
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}
_MARGIN = " " * 16
_WIDTH = 110


class Report:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._findings: list[Finding] = []
        self._searches: list[Object] = []
        self._summary: Object | None = None

    @property
    def will_work(self) -> bool:
        return all(finding.level != "FAIL" for finding in self._findings)

    @property
    def best_query(self) -> str:
        """Of the queries that were tried, the one with the most keys, and then the most topics."""
        return str(max(self._searches, key=lambda search: (len(search["keys"]), len(search["topics"])))["query"])

    def finding(self, finding: Finding) -> None:
        self._findings.append(finding)
        self._say(finding)

    def heading(self, text: str) -> None:
        self._print(f"\n{click.style(text, bold=True)}")

    def topics(self, tried: Tried, flaws: Sequence[Flaw]) -> None:
        """The only search: `_topics` as a tree, and then the keys."""
        self._searches.append(_search(tried, flaws))
        heading, *branches = terminal.tree(tried.outcome)
        self._say(Finding("Topics", f"{FIELD}: {heading}", level="warn" if flaws else "ok"))
        for line in branches:
            self._print(_MARGIN + line)
        self._labels(ALL_FIELD, tried.offer.counts if tried.offer else {})
        if not flaws:
            self._say(Finding("Topics", "no flaw found in either field"))

    def one_of_many(self, tried: Tried, flaws: Sequence[Flaw]) -> None:
        self._searches.append(_search(tried, flaws))
        outcome = tried.outcome
        facts = f"{counted(len(outcome.top.hits), 'hit')}, {len(outcome.top.other)} in no topic, {ms(tried.seconds)}"
        said = "; ".join([facts] * bool(outcome.top.hits) + (list(map(str, flaws)) or ["no flaw found"]))
        self._say(Finding("Query", f"“{tried.query}”: {said}", level="warn" if flaws else "ok"))
        if tried.offer:
            self._labels(FIELD, {topic.label: len(topic.members) for topic in outcome.top.topics})
            self._labels(ALL_FIELD, tried.offer.counts)

    def summary(self, figures: Object, config: str) -> None:
        self._summary = {**figures, "config": config}
        self.heading("A configuration to start from, for --config FILE")
        self._print(config.rstrip())

    def close(self) -> None:
        if self._as_json:
            findings = [asdict(finding) for finding in self._findings]
            whole = {"ok": self.will_work, "findings": findings, "searches": self._searches, "summary": self._summary}
            terminal.echo_json(jsontext.dumps(whole, pretty=True))
        elif self.will_work:
            warnings = sum(finding.level == "warn" for finding in self._findings)
            is_poor = 2 * sum(not search["useful"] for search in self._searches) > len(self._searches)
            verdict = f"The sidecar will work here{', with ' + counted(warnings, 'warning') if warnings else ''}"
            click.echo(f"\n{verdict}{', but these topics make a poor facet' * is_poor}.")

    def _labels(self, field: str, counts: Mapping[str, int]) -> None:
        """Lines break between labels only."""
        labels = [f"{terminal.printable(label)} ({count})".replace(" ", "\0") for label, count in counts.items()]
        text = f"{field}: {', '.join(labels) or 'none'}"
        for line in textwrap.wrap(text, _WIDTH - len(_MARGIN), subsequent_indent="  ", break_on_hyphens=False):
            self._print(_MARGIN + line.replace("\0", " "))

    def _say(self, finding: Finding) -> None:
        level = click.style(f"{finding.level:<5}", fg=_COLOURS[finding.level], bold=True)
        self._print(f"{level} {finding.subject:<9} {terminal.printable(finding.text)}")
        if finding.cure:
            self._print(_MARGIN + terminal.printable(finding.cure))

    def _print(self, text: str) -> None:
        if not self._as_json:
            click.echo(text)


def _search(tried: Tried, flaws: Sequence[Flaw]) -> Object:
    def bucket(topic: Topic) -> Object:
        return {"key": topic.label, "doc_count": len(topic.members), "topics": list(map(bucket, topic.topics))}

    return {
        "query": tried.query,
        "useful": not flaws,
        "flaws": list(dict.fromkeys(flaw.kind.name.lower() for flaw in flaws)),
        "flaws_by_field": {
            field: [flaw.kind.name.lower() for flaw in flaws if flaw.field in (field, "")]
            for field in (FIELD, ALL_FIELD)
        },
        "keys": [
            {"key": key, "doc_count": count} for key, count in (tried.offer.counts if tried.offer else {}).items()
        ],
        "confidence": {FIELD: tried.outcome.confidence, ALL_FIELD: tried.offer and tried.offer.outcome.confidence},
        "window": len(tried.outcome.top.hits),
        "topics": list(map(bucket, tried.outcome.top.topics)),
        "other": len(tried.outcome.top.other),
        "added_ms": round(tried.seconds * 1000),
        "window_query_ms": tried.cost.ms,
        "window_query_bytes": tried.cost.size,
        "search_ms": tried.own_ms,
    }
