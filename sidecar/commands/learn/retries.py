"""A client that asks again. A profile that is learnt from half an answer would be worse than the old one."""

import time

from sidecar.commands.remote.client import Client, ClusterReply, Unreachable
from sidecar.commands.remote.findings import Failure
from sidecar.wire.jsontext import Object

_PAUSES = (1, 2, 4, 8)  # seconds before each further try
_REFUSALS = {"illegal_argument_exception", "query_shard_exception"}  # a shard would say the same again


class ClusterFault(Failure):
    """The fault is the cluster's, and may pass. It ends the run, so that the old file stays."""


class RetryingClient(Client):
    last_status: int | None = None

    def ask(self, path: str, body: Object | None = None, /, **params: str) -> ClusterReply:
        """Returns a whole answer, or a refusal that asking again would not change. Otherwise raises a Failure."""
        for pause in _PAUSES:
            try:
                answer = self._ask_once(path, body, params)
                if not _fault(answer):
                    return answer
            except Unreachable as failure:
                if self.last_status is None or failure.finding.subject != "Cluster":  # a wrong address or password
                    raise
            time.sleep(pause)
        answer = self._ask_once(path, body, params)
        fault = _fault(answer)
        # The security plugin answers `_field_caps` with 500 for some roles, which can do without it.
        if not fault or (answer.status == 500 and path.endswith("/_field_caps")):
            return answer
        text = f"{path if len(path) < 200 else f'{path[:100]}…{path[-50:]}'} {fault}, in {len(_PAUSES) + 1} tries"
        raise ClusterFault("Cluster", text, "See to the cluster's health, and learn again.")

    def _ask_once(self, path: str, body: Object | None, params: dict[str, str]) -> ClusterReply:
        answer = super().ask(path, body, **params)
        self.last_status = answer.status
        return answer


def refusals(answer: ClusterReply) -> list[Object]:
    """The failures of the shards that will not take a search as it was asked."""
    failures = answer.body.get("_shards", {}).get("failures", ())
    return [failure for failure in failures if failure.get("reason", {}).get("type") in _REFUSALS]


def _fault(answer: ClusterReply) -> str | None:
    """What an answer lacks that another try may bring."""
    if answer.status == 429 or answer.status >= 500:
        return f"got {answer}"
    shards, clusters = answer.body.get("_shards", {}), answer.body.get("_clusters", {})
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        return "was not answered by every remote cluster"
    only_refused = 0 < len(refusals(answer)) == len(shards.get("failures", ()))
    lacks_shards = shards.get("successful") != shards.get("total") and not only_refused
    if lacks_shards or answer.body.get("timed_out") or answer.body.get("failures"):  # the last is of `_field_caps`
        return "was not answered by every shard"
    return None
