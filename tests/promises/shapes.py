"""The released JSON, as schemas that allow more keys but no fewer. Add to these facts; change none."""

from jsonschema import Draft202012Validator

TEXT, WHOLE, NUMBER = ({"type": name} for name in ("string", "integer", "number"))


def having(**keys):
    return {"type": "object", "required": list(keys), "properties": keys}


def list_of(item, at_least=1):
    return {"type": "array", "items": item, "minItems": at_least}


def topics(hit):
    """The `topics` object of a list that has topics. Subtopics have the shape of topics."""
    keys = {"key": TEXT, "doc_count": WHOLE, "score": NUMBER, "hits": list_of(hit)}
    return having(
        status={"const": "complete"},
        took=WHOLE,
        window=WHOLE,
        algorithm=TEXT,
        buckets=list_of(having(**keys, topics=list_of(having(**keys, topics={"type": "array"}), 0))),
        other=having(doc_count=WHOLE, hits=list_of(hit, 0)),
    )


SEARCH_TOPICS = topics(having(_index=TEXT, _id=TEXT))
BARE_TOPICS = topics(having(_id=TEXT))
BATCH_LINE = having(id=TEXT, ms=NUMBER, clusters=list_of(having(label=TEXT, docs=list_of(TEXT))))
TERMS = having(
    meta=having(topics=having(status={"const": "complete"})),
    doc_count_error_upper_bound=WHOLE,
    sum_other_doc_count=WHOLE,
    buckets=list_of(having(key=TEXT, doc_count=WHOLE)),
)
SIGNIFICANT_TERMS = having(
    meta=having(topics=having(status={"const": "complete"})),
    doc_count=WHOLE,
    bg_count=WHOLE,
    buckets=list_of(having(key=TEXT, doc_count=WHOLE, score=NUMBER, bg_count=WHOLE)),
)
WITHHELD = having(status={"const": "skipped"}, reason=TEXT)
EVENT = having(
    application=TEXT,
    action_name={"enum": ["topics_shown", "topic_selected"]},
    timestamp=TEXT,
    user_query=TEXT,
    event_attributes=having(index=TEXT, field=TEXT, keys=list_of(TEXT)),
)
CARROT2 = having(
    hits=having(hits={"type": "array"}),
    clusters=list_of(having(id=WHOLE, score=NUMBER, label=TEXT, phrases=list_of(TEXT), documents=list_of(TEXT))),
    info=having(
        **dict.fromkeys(("algorithm", "search-millis", "clustering-millis", "total-millis", "max-hits"), TEXT),
        languages=TEXT,
    ),
)
ERROR = having(error=having(type=TEXT, reason=TEXT, root_cause=list_of(having(type=TEXT, reason=TEXT))), status=WHOLE)

FLAG, ANYTHING = {"type": "boolean"}, {}
MEASURES = ("added_ms", "window_query_ms", "window_query_bytes", "search_ms")
CHECK = having(
    ok=FLAG,
    findings=list_of(having(level={"enum": ["ok", "warn", "FAIL"]}, subject=TEXT, text=TEXT, cure=ANYTHING)),
    searches=list_of(
        having(
            query=TEXT,
            useful=FLAG,
            flaws=list_of(TEXT, 0),
            flaws_by_field={"type": "object"},
            keys={"type": "array"},
            window=WHOLE,
            topics=list_of(having(key=TEXT, doc_count=WHOLE, topics={"type": "array"}), 0),
            other=WHOLE,
            **dict.fromkeys(MEASURES, NUMBER),
        ),
        0,
    ),
    summary=ANYTHING,
)
CHECK_SUMMARY = having(
    searches=WHOLE,
    useful=WHOLE,
    useful_share=NUMBER,
    flaws={"type": "object"},
    recurring_labels={"type": "array"},
    config=TEXT,
    **dict.fromkeys(MEASURES, having(median=NUMBER, p95=NUMBER, max=NUMBER)),
)


def fits(value, shape):
    Draft202012Validator(shape).validate(value)
    return value
