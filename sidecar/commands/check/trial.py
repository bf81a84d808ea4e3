"""One search, and all that can be said of it."""

import time
from collections import Counter
from collections.abc import Sequence

from sidecar.commands.check import flaws, language
from sidecar.commands.check.meter import Cost
from sidecar.commands.check.probe import FASTER, Probe, require_text, text_of
from sidecar.commands.check.report import Report
from sidecar.commands.remote.findings import Failure, Finding, ms, warning
from sidecar.commands.remote.indices import Target
from sidecar.facet.plan import Plan
from sidecar.routes.records import counted
from sidecar.topics.all_matches import positions
from sidecar.topics.hits import Fetched
from sidecar.topics.scheduler import Scheduler

_SLOW = 0.25  # of the budget, for the window query
_WHOLE_WINDOWS = "Such a search is `capped`. For text out of reach, raise `highlight_chars` or store the field."
_CHEAPER_HIGHLIGHTS = "Long fields highlight faster if mapped with `index_options: offsets`."


def run(probe: Probe, query: str | None, report: Report) -> None:
    is_picked = query is None and probe.plan("some").search != probe.plan("others").search
    text = _own_query(probe) if is_picked else query or "the search of --body"
    planned = probe.plan(text)
    probe.fetch(planned)  # the first time, the cluster's caches are cold
    started = time.monotonic()
    fetched, cost = probe.fetch_with_cost(planned)
    seconds = time.monotonic() - started
    if not fetched.ids:
        raise Failure("Query", f"“{text}” finds nothing", "Give a word that many documents hold with --query.")
    require_text(fetched)
    report.finding(fields_read(probe, fetched.fields))
    found = f"“{text}”{' (picked; set it with --query)' if is_picked else ''}: a window of {len(fetched.ids)}"
    if len(fetched.ids) < min(flaws.FEW_HITS, probe.settings.window):
        report.finding(warning("Query", found, "Topics need more hits. Try a commoner word with --query."))
    else:
        report.finding(Finding("Query", found))
    report.finding(snippets(fetched, cost))
    report.finding(_window_time(probe, planned, fetched, seconds))
    report.finding(_added_time(probe, planned))
    tried = probe.search(text)
    report.finding(language.judge(tried.texts, tried.outcome.top.languages, probe.settings.language))
    found_flaws = flaws.find(tried, probe.kinds, probe.settings, probe.sample.texts)
    report.topics(tried, found_flaws)
    for flaw in found_flaws:
        if flaw.kind is not flaws.Kind.FEW_HITS:  # a line above says that
            report.finding(flaw.finding(probe.kinds, probe.settings, fetched.fields))


def profile(target: Target) -> Finding:
    path, part = target.settings.profile, target.settings.profile_part
    if part:
        return Finding("Profile", f"the part {part.name} of {path}, learnt from {counted(part.documents, 'document')}")
    if path:
        return warning("Profile", f"no part of {path} serves {target.name}", "Run `antfacets learn` again, with it.")
    cure = "Run `antfacets learn --output topics.profile`, and give that file with --profile."
    return Finding("Profile", "none, so more labels will be dull", cure)


def fields_read(probe: Probe, read: Sequence[str]) -> Finding:
    names, types = ", ".join(read), probe.target.types
    if not types:
        text = f"{names} will be read, as this account may not see which are text"
        if probe.settings.fields:
            return Finding("Fields", text)
        return warning("Fields", text, f"That is because {probe.target.why_no_types}.")
    if unknown := [name for name in read if name not in types]:
        return warning("Fields", f"{names} will be read, but there is no {', '.join(unknown)}", "Correct --fields.")
    if slow := ", ".join(positions.only_for_words(types, read)):
        text = f"{names} will be read; _topics.all offers only single words, as {slow} is `match_only_text`"
        return warning("Fields", text, "Phrases are slow to find there. Map it as `text`, or leave it out of --fields.")
    others = "" if probe.settings.fields else ", or those of them that a query names"
    return Finding("Fields", f"{names} will be read{others}")


def snippets(fetched: Fetched, cost: Cost) -> Finding:
    """Which way the index is read, and what that costs."""
    if fetched.way == "highlighter":
        way = f"cut by the cluster's highlighter, as {fetched.why}"
    else:
        way = "cut by the sidecar from `_source`" + (
            f", and by the highlighter as {fetched.why}" if fetched.why else ""
        )
    text = f"{way}; a window costs the cluster {cost.ms:,} ms and {cost.size / 1000:,.0f} kB"
    return warning("Snippets", f"{text}; {fetched.gap}", _WHOLE_WINDOWS) if fetched.gap else Finding("Snippets", text)


def _own_query(probe: Probe) -> str:
    """Something that the documents speak of, in whatever language: the largest topic of a sample.

    The index may split words differently, as it does Thai, and not find a label. It does find a document's own words.
    """
    labels = [topic.label for topic in probe.cluster(probe.sample, "").top.topics]
    texts = list(map(text_of, probe.sample.texts))
    commonest = [word for word, _ in Counter(" ".join(texts).split()).most_common(1)]
    opening = " ".join(max(texts, key=len).split()[:8])
    return next((query for query in labels[:3] + commonest if probe.fetch(probe.plan(query)).ids), opening)


def _window_time(probe: Probe, planned: Plan, fetched: Fetched, seconds: float) -> Finding:
    assert planned.window
    text = f"each search gets one more query, which took {ms(seconds)}"
    if seconds < _SLOW * probe.settings.budget:
        return Finding("Window", text)
    started = time.monotonic()
    probe.client.ask(probe.target.path("_search"), {**planned.window.body, "size": probe.settings.window})
    plain = time.monotonic() - started
    if plain > seconds / 2 or (fetched.way == "source" and not fetched.why):
        return warning("Window", f"{text}; the cluster is slow even with no highlights", f"See to its load. {FASTER}")
    cure = f"{FASTER} {_CHEAPER_HIGHLIGHTS}"
    return warning("Window", f"highlighting is slow: {text}, and {ms(plain)} without it", cure)


def _added_time(probe: Probe, planned: Plan) -> Finding:
    """The real thing, under the budget."""
    scheduler = Scheduler(probe.client.settings, probe.client.upstream)
    started = time.monotonic()
    [pending] = scheduler.start(probe.client.caller, [planned], started)
    assert pending
    outcome = pending.outcome()
    added = f"{ms(time.monotonic() - started)} added at most, of a budget of {ms(probe.settings.budget)}"
    if not outcome.is_usable:
        raise Failure("Time", f"a search would get no topics: {outcome.reason}", FASTER)
    if outcome.status == "capped":
        return warning("Time", f"{added}; the topics were capped: {outcome.reason}", FASTER)
    return Finding("Time", added)
