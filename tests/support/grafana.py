"""The searches that Grafana's OpenSearch data source builds from a dashboard. Grafana itself is not run.

They follow `getTermsQuery` in the plugin's src/QueryBuilder.ts, and its pkg/opensearch/lucene_handler.go.
"""

import json
import re

TIME_FIELD = "@timestamp"


def lucene_format(values):
    """A variable's values as Grafana writes them into a Lucene query."""
    escaped = [re.sub(r'([!*+\-=<>\s&|()\[\]{}^~?:\\/"])', r"\\\1", value) for value in values]
    return escaped[0] if len(escaped) == 1 else "(" + " OR ".join(f'"{value}"' for value in escaped) + ")"


def interpolated(text, variables):
    return re.sub(r"\$\{(\w+):raw\}|\$(\w+)", lambda found: variables[found[1] or found[2]], text)


def variable_search(variable, variables, period):
    asked = json.loads(variable["query"])
    order = {"_count": "desc"} if asked.get("orderBy") == "doc_count" else {"_key": "asc"}
    terms = {"field": asked["field"], "size": asked.get("size", 500), "order": order}
    query = _query(interpolated(asked.get("query", "*"), variables), period)
    return {"size": 0, "query": query, "aggs": {"1": {"terms": terms}}}


def panel_search(target, variables, period):
    search = {"size": 0, "query": _query(interpolated(target["query"], variables), period)}
    [metric] = target["metrics"]
    if metric["type"] == "raw_data":
        order = metric["settings"]["order"]
        sort = [{TIME_FIELD: {"order": order, "unmapped_type": "boolean"}}, {"_doc": {"order": order}}]
        fields = [{"field": TIME_FIELD, "format": "strict_date_optional_time_nanos"}]
        return {**search, "size": int(metric["settings"]["size"]), "sort": sort, "fields": fields}
    assert metric["type"] == "count"
    holder = search
    for one in target["bucketAggs"]:
        aggregation = {one["type"]: _options(one, period)}
        holder["aggs"], holder = {one["id"]: aggregation}, aggregation
    return search


def _query(text, period):
    in_period = {"range": {TIME_FIELD: {"gte": period[0], "lte": period[1], "format": "epoch_millis"}}}
    return {"bool": {"filter": [in_period, {"query_string": {"analyze_wildcard": True, "query": text}}]}}


def _options(aggregation, period):
    settings = aggregation["settings"]
    least = {"min_doc_count": int(settings["min_doc_count"])}
    if aggregation["type"] == "terms":
        order = {settings["orderBy"]: settings["order"]}
        return {"field": aggregation["field"], "size": int(settings["size"]), "order": order, **least}
    assert aggregation["type"] == "date_histogram"
    bounds = {"min": period[0], "max": period[1]}
    return {"field": TIME_FIELD, "fixed_interval": "1d", "extended_bounds": bounds, "format": "epoch_millis", **least}
