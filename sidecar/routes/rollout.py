"""Who gets topics: the settings `mode = "off"`, `share` and `share_by`."""

import hashlib
from dataclasses import replace

from werkzeug.http import parse_cookie

from sidecar.config.settings import Settings
from sidecar.facet.plan import Plan, TopicsKey
from sidecar.monitoring import metrics
from sidecar.outcome import Outcome, TopicsError
from sidecar.proxy.call import Call

_REASONS = {
    "off": "topics are switched off by the setting `mode`",
    "share": "this caller is outside the setting `share`",
}


def applied(plan: Plan, call: Call, settings: Settings) -> Plan:
    """The plan for this caller. One who gets no topics can still select them, so that saved links work."""
    outcome = withheld(call, plan.words, settings) if plan.window or plan.all_matches else None
    if outcome is None:
        return plan
    if plan.key is TopicsKey.UNASKED:
        plan = replace(plan, key=TopicsKey.NO, window=plan.window if plan.top else None)
    return replace(plan, withheld=outcome)


def withheld(call: Call, words: str, settings: Settings) -> Outcome | None:
    """What takes the place of the topics, if this caller gets none."""
    is_off = settings.mode == "off"
    if not is_off and _place(caller(call, settings.share_by) or words.casefold()) < settings.share:
        return None
    metrics.WITHHELD.labels(cause := "off" if is_off else "share").inc()
    return Outcome.of(TopicsError("skipped", _REASONS[cause]), settings.algorithm)


def caller(call: Call, share_by: str | None) -> str:
    if share_by is None:
        return ""
    if share_by.startswith("cookie:"):
        cookies = "; ".join(value for name, value in call.headers if name == "cookie")
        return parse_cookie(cookies).get(share_by.removeprefix("cookie:"), "")
    name = share_by.lower()
    # After the caller's address come those of the proxies on its way, which change from one request to the next.
    return call.header(name).partition(",")[0] if name == "x-forwarded-for" else call.header(name)


def _place(name: str) -> float:
    """From 0 to just under 1. It depends on nothing else, so replicas agree, and a larger share only adds callers."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:6]) / (1 << 48)
