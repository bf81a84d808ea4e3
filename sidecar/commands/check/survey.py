"""`--queries`: many searches, and what they add up to."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sidecar.commands import terminal
from sidecar.commands.check import config_snippet, field_kinds, flaws, language, recurring, trial
from sidecar.commands.check.flaws import Flaw, Kind
from sidecar.commands.check.probe import Probe, Tried
from sidecar.commands.check.report import Report
from sidecar.commands.remote.findings import Failure, Finding, warning
from sidecar.outcome import Outcome
from sidecar.wire.jsontext import Object

_FAILURES = 3  # in a row; then it is the cluster, and not a query
_USEFUL = 0.5  # of the searches; with fewer, the facet is not worth its place
_EVERYWHERE = 0.5  # of the unrelated searches; a label in more gets a warning
_WORTH_A_WARNING = 0.1  # of the searches; a rarer flaw is only counted


def run(probe: Probe, queries: Sequence[str], report: Report) -> None:
    sample = probe.sample
    report.finding(trial.fields_read(probe, probe.read))
    report.finding(language.judge(sample.texts, probe.cluster(sample, "").top.languages, probe.settings.language))
    report.heading("Searches")
    searches, found = _search(probe, queries, report)
    report.heading("Summary")
    answered = [tried for tried in searches if tried.outcome.top.hits]
    if not answered:
        raise Failure("Query", "no query finds anything", "Give the index that your frontend searches with --index.")
    figures = _usefulness(probe, found, report) | _time_and_cost(probe, answered, report)
    report.finding(trial.snippets(*probe.fetch_with_cost(probe.plan(answered[0].query))))
    again = recurring.find(searches)
    everywhere = [label for label, count in again.labels.items() if count > max(2, _EVERYWHERE * again.searches)]
    figures["recurring_labels"] = [{"label": label, "searches": count} for label, count in again.labels.items()]

    wrong = _culprits(found, Kind.WRONG_FIELD)
    unwanted = {*wrong, *(name for name, holds in probe.kinds.odd.items() if holds in field_kinds.NEVER_SUBJECTS)}
    fields = [name for name in probe.read if name not in unwanted and name in probe.target.types]
    copied = _culprits(found, Kind.BOILERPLATE)
    recurs = [label for label in again.labels if label not in copied]
    if wrong and probe.kinds.prose:
        # The labels that recur may come from those fields, and go with them.
        fields, everywhere, recurs = probe.kinds.prose, [], []
    report.finding(_recurrence(again, everywhere))
    report.summary(figures, config_snippet.write(probe, fields or probe.kinds.prose, copied, recurs))


def _search(probe: Probe, queries: Sequence[str], report: Report) -> tuple[list[Tried], list[list[Flaw]]]:
    """One at a time, so that the cluster hardly notices."""
    searches, found, failures = [], [], 0
    with terminal.progress("Searching", len(queries), " queries") as bar:
        for query in queries:
            try:
                tried, failures = probe.search(query), 0
            except Failure as failure:
                if (failures := failures + 1) == _FAILURES:
                    raise
                tried = Tried(query, Outcome("failed", probe.settings.algorithm, failure.finding.text))
            found.append(flaws.find(tried, probe.kinds, probe.settings, probe.sample.texts))
            searches.append(replace(tried, texts=(), odd_texts={}))  # those would add up
            with bar.external_write_mode():
                report.one_of_many(tried, found[-1])
            bar.update()
    return searches, found


def _usefulness(probe: Probe, found: Sequence[Sequence[Flaw]], report: Report) -> Object:
    useful, total = sum(not its for its in found), len(found)
    counts = Counter(kind for its in found for kind in dict.fromkeys(flaw.kind for flaw in its))
    why_not = ", ".join(f"{kind.value} in {count}" for kind, count in counts.most_common())
    text = f"no flaw found in {useful} of {total} searches ({useful / total:.0%}){'; ' * bool(why_not)}{why_not}"
    cure = "Apply the cures below, and run this again."
    report.finding(Finding("Flaws", text) if useful >= _USEFUL * total else warning("Flaws", text, cure))
    for kind, count in counts.most_common():
        has_one_cure = kind in (Kind.BOILERPLATE, Kind.WRONG_FIELD, Kind.ANALYZERS)
        if has_one_cure or kind is Kind.FAILED or count >= _WORTH_A_WARNING * total:
            first = next(flaw for its in found for flaw in its if flaw.kind is kind)
            together = replace(first, field="", culprits=_culprits(found, kind) if has_one_cure else first.culprits)
            where = f" in {count} of {total}{', such as' * bool(first.detail and count > 1)}"
            report.finding(together.finding(probe.kinds, probe.settings, probe.read, where))
    named = {kind.name.lower(): count for kind, count in counts.most_common()}
    return {"searches": total, "useful": useful, "useful_share": round(useful / total, 3), "flaws": named}


def _time_and_cost(probe: Probe, searches: Sequence[Tried], report: Report) -> Object:
    added = _spread(tried.seconds * 1000 for tried in searches)
    window, own = _spread(tried.cost.ms for tried in searches), _spread(tried.own_ms for tried in searches)
    size = _spread(tried.cost.size for tried in searches)
    text = f"a median of {added['median']:,} ms added, and {added['max']:,} ms at most"
    report.finding(Finding("Time", f"{text}, of a budget of {probe.settings.budget * 1000:,.0f} ms"))
    text = f"the window query takes the cluster a median of {window['median']:,} ms and {size['median'] / 1000:,.0f} kB"
    report.finding(Finding("Cost", f"{text}; the search itself takes {own['median']:,} ms"))
    return {"added_ms": added, "window_query_ms": window, "window_query_bytes": size, "search_ms": own}


def _recurrence(again: recurring.Recurring, everywhere: Sequence[str]) -> Finding:
    if again.searches < 2:
        return Finding("Labels", "too few unrelated searches have topics to tell which labels recur")
    if not again.labels:
        return Finding("Labels", f"none recurs across {again.searches} unrelated searches")
    listed = ", ".join(f"“{label}” in {count}" for label, count in again.labels.items())
    text = f"some recur across {again.searches} unrelated searches: {listed}"
    cure = "A label that fits every search helps with none. Add it to `hidden_labels`."
    return warning("Labels", text, cure) if everywhere else Finding("Labels", text)


def _culprits(found: Iterable[Iterable[Flaw]], kind: Kind) -> list[str]:
    counts = Counter(name for its in found for flaw in its if flaw.kind is kind for name in flaw.culprits)
    return [name for name, _ in counts.most_common(20)]


def _spread(values: Iterable[float]) -> dict[str, int]:
    ordered = sorted(values)
    shares = {"median": 0.5, "p95": 0.95, "max": 1}
    return {name: round(ordered[math.ceil(share * len(ordered)) - 1]) for name, share in shares.items()}
