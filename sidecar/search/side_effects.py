"""What a search does besides searching, which its window must not do a second time.

Leaving out the search's pipeline is no cure, as a pipeline may limit who sees what.
"""

from sidecar.search import dsl
from sidecar.wire.jsontext import Json, Object, listed

_LOGGING = ("ubi",)  # User Behavior Insights writes a record of each search that has this extension
_GENERATING = ("retrieval_augmented_generation", "agentic_query_translator")  # processors


def without_logging(ext: Json) -> Json:
    return {name: value for name, value in ext.items() if name not in _LOGGING} if isinstance(ext, dict) else ext


def unavoidable(body: Object) -> str | None:
    """The reason why a search cannot be sent again. Its pipeline fails if it is not told what to generate."""
    ext, pipeline = body.get("ext"), body.get("search_pipeline")
    processors = [one for stage in pipeline.values() for one in listed(stage)] if isinstance(pipeline, dict) else ()
    if (
        (isinstance(ext, dict) and "generative_qa_parameters" in ext)
        or _is_agentic(body.get("query"))
        or any(dsl.split(processor)[0] in _GENERATING for processor in processors)
    ):
        return "the search calls a generative model (RAG), and its window would call it a second time"
    return None


def _is_agentic(query: Json) -> bool:
    kind, body = dsl.split(query)
    return kind == "agentic" or any(_is_agentic(child) for child, _ in dsl.children(kind, body))
