"""What the cluster is, and whether clients could find their way round the sidecar."""

from collections.abc import Iterator

from sidecar.commands.remote.client import Client
from sidecar.commands.remote.findings import Failure, Finding, warning
from sidecar.routes.records import some_of


def versions(client: Client) -> Iterator[Finding]:
    """Each URL by itself, as failing over would hide one that is wrong."""
    if _is_serverless(client):
        client.ask("/")  # 404, unless it refuses us
        yield Finding("Cluster", f"OpenSearch Serverless at {', '.join(client.settings.upstream)}")
        return
    for url in client.settings.upstream:
        node = Client(client.settings.model_copy(update={"upstream": (url,)}), client.authorization)
        answer = node.ask("/")
        client.authorization = node.authorization
        version = answer.body.get("version")
        if answer.status == 403:
            cure = "Topics do not need it. To see it, use an account that has `cluster:monitor/main`."
            yield warning("Cluster", f"{url} answers, but this account may not read its version (403)", cure)
        elif answer.status == 200 and isinstance(version, dict):
            is_opensearch = "opensearch" in f"{version.get('distribution')}{answer.body.get('tagline')}".lower()
            product = "OpenSearch" if is_opensearch else "Elasticsearch"
            yield Finding("Cluster", f"{product} {version.get('number')} at {url}")
        elif answer.status >= 500:
            raise Failure(
                "Cluster", f"{url} answered {answer}", "See to the cluster's health, and any proxy before it."
            )
        else:
            cure = "Give the root of the cluster's HTTP API in --upstream, not Dashboards, Kibana or an index."
            raise Failure("Cluster", f"{url} answered {answer}, and not as a search cluster does", cure)


def sniffing(client: Client) -> Finding:
    if client.settings.aws_region:
        return Finding("Sniffing", "AWS lets no client reach the nodes")
    if client.settings.hide_nodes:
        return Finding("Sniffing", "clients that discover nodes are given the sidecar's address")
    answer = client.ask("/_nodes/http")
    cure = "Turn node sniffing off in every client, or it will go round the sidecar and get no topics."
    if answer.status != 200:
        return warning("Sniffing", f"the nodes' addresses could not be read: {answer}", cure)
    published = {node.get("http", {}).get("publish_address") for node in answer.body.get("nodes", {}).values()}
    if addresses := sorted(filter(None, published)):
        return warning("Sniffing", f"the nodes publish {some_of(addresses)}", cure)
    return Finding("Sniffing", "the nodes publish no addresses")


def _is_serverless(client: Client) -> bool:
    """It has no `GET /`, and no version."""
    return bool(client.settings.aws_region) and client.settings.aws_service == "aoss"
