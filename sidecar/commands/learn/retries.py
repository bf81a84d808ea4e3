"""A client that asks again. A profile that is learnt from half an answer would be worse than the old one."""

import time

from sidecar.commands.remote.client import Client, ClusterReply, Unreachable
from sidecar.commands.remote.findings import Failure
from sidecar.topics.calls import lookups
from sidecar.wire.jsontext import Object

_PAUSES = (1, 2, 4, 8)  # seconds before each further try
_LONGEST_PATH = 200  # characters in a message
_REFUSALS = {"illegal_argument_exception", "query_shard_exception"}  # a shard would say the same again


class ClusterFault(Failure):
    """The fault is the cluster's, and may pass. It ends the run, so that the old file stays."""


class RetryingClient(Client):
    _was_answered = False

    def ask(self, path: str, body: Object | None = None, /, **params: str) -> ClusterReply:
        """Returns a whole answer, or a refusal that asking again would not change. Otherwise raises a Failure."""
        for pause in (0, *_PAUSES):
            time.sleep(pause)
            try:
                answer = super().ask(path, body, **params)
            except Unreachable as failure:
                if not self._was_answered or failure.finding.subject != "Cluster":  # a wrong address or password
                    raise
                fault = f"failed ({failure.finding.text})"
                continue
            self._was_answered = True
            if not (fault := _fault(answer)):
                return answer
        call = path if len(path) < _LONGEST_PATH else f"{path[:_LONGEST_PATH]}…"
        text = f"{call} {fault}, in the last of {len(_PAUSES) + 1} tries"
        raise ClusterFault("Cluster", text, "See to the cluster's health, and learn again.")


def refusals(answer: ClusterReply) -> list[Object]:
    """The failures of the shards that will not take a search as it was asked."""
    failures = answer.body.get("_shards", {}).get("failures", ())
    return [failure for failure in failures if failure.get("reason", {}).get("type") in _REFUSALS]


def _fault(answer: ClusterReply) -> str:
    """Returns what an answer lacks that another try may bring, if anything."""
    error = answer.body.get("error")
    if isinstance(error, dict) and lookups.why_refused(answer.status, error.get("type")):
        return ""  # the security plugin refuses some roles with a 500
    if answer.status == 429 or answer.status >= 500:
        return f"got {answer}"
    shards, clusters = answer.body.get("_shards", {}), answer.body.get("_clusters", {})
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        return "was not answered by every remote cluster"
    only_refused = 0 < len(refusals(answer)) == len(shards.get("failures", ()))
    lacks_shards = shards.get("successful") != shards.get("total") and not only_refused
    if lacks_shards or answer.body.get("timed_out") or answer.body.get("failures"):  # the last is of `_field_caps`
        return "was not answered by every shard"
    return ""
