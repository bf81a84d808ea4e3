"""The plain search that the cluster answers as it would answer a template. The two differ in small ways."""

from collections.abc import Iterator
from dataclasses import replace

from sidecar.proxy import params
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Reply
from sidecar.search import filter_path
from sidecar.topics.calls.own_calls import Rejected
from sidecar.wire import jsonstream, jsontext
from sidecar.wire.jsontext import Object

BESIDE_THE_TEMPLATE = ("explain", "profile", "search_pipeline")


def body(template: Object, output: Object) -> Object:
    """The cluster ignores `explain`, `profile` and a pipeline's name in the output. They count beside the template."""
    kept = {key: value for key, value in output.items() if key not in BESIDE_THE_TEMPLATE}
    if isinstance(inline := output.get("search_pipeline"), dict):
        if template.get("search_pipeline"):
            raise Rejected(400, b"")  # as the cluster refuses two pipelines
        kept["search_pipeline"] = inline
    return kept | {key: template[key] for key in BESIDE_THE_TEMPLATE if template.get(key)}


def call(original: Call, first_body: Object) -> Call:
    """The template is the whole body, so the parameters that stand for a part of a body are ignored, but for one."""
    ignored = set(params.IN_PLACE_OF_THE_BODY)
    if "track_total_hits" not in first_body:
        ignored.remove("track_total_hits")
    if isinstance(first_body.get("search_pipeline"), str):
        ignored.add("search_pipeline")
    plain = original.without_params(ignored.__contains__).with_own_body()
    pairs = [plain.query]
    if "track_total_hits" in original.params and type(first_body.get("track_total_hits")) is int:
        pairs.append("rest_total_hits_as_int=true")  # the cluster refuses both with the same error
    path = plain.path.rstrip("/").rpartition("/")[0]
    return replace(plain, method="POST", target=f"{path}?{'&'.join(filter(None, pairs))}".removesuffix("?"))


def with_status(plain: Call, reply: Reply, content: bytes | Iterator[bytes]) -> bytes | Iterator[bytes]:
    """OpenSearch ends its reply to `_search/template` with a `status`. Elasticsearch does not."""
    status = filter_path.apply({"status": 200}, plain.params.get("filter_path", ""))
    if not status or reply.header("x-elastic-product"):
        return content

    def edit(end: bytes) -> bytes:
        return jsontext.append(end, status, pretty=plain.is_pretty)

    return edit(content) if isinstance(content, bytes) else jsonstream.edit_the_end(content, edit)
