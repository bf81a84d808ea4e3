"""`antfacets check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

import clustering
from sidecar.commands import terminal
from sidecar.commands.check import body_file, query_file
from sidecar.commands.flags import load_settings, with_settings
from sidecar.commands.remote import CONNECTION
from sidecar.commands.remote.findings import Failure, Finding
from sidecar.config.settings import IndexSettings, Settings, SettingsError
from sidecar.wire.jsontext import Object

if TYPE_CHECKING:
    from sidecar.commands.check.report import Report

_SETTINGS = (
    *CONNECTION,
    "indices",
    *IndexSettings.model_fields,
    "budget",
    "algorithm",
    "model",
    "profile",
    "hide_nodes",
)


@click.command()
@click.option("--index", help="The index, alias or pattern to try. By default, the largest that has text.")
@click.option("--query", help="The words to search for. By default, some that the documents hold.")
@click.option("--queries", "queries_file", type=click.File("rb"), help="A file of queries to try, one a line.")
@click.option("--body", type=click.File("rb"), help="Your frontend's search as JSON, with {{query}} for the words.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@with_settings(*_SETTINGS)
def check(
    index: str | None,
    query: str | None,
    queries_file: BinaryIO | None,
    body: BinaryIO | None,
    as_json: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Say what the sidecar will do on a cluster, what flaws its topics have, and what to fix. It only reads.

    It takes the settings of `serve`. Credentials come from ANTFACETS_CHECK_USER and ANTFACETS_CHECK_PASSWORD,
    from ANTFACETS_CHECK_AUTHORIZATION, or from a prompt. The exit code is 0 if topics will work.
    """
    from sidecar.commands.check.report import Report

    if queries_file and query is not None:
        raise click.UsageError("give --query or --queries, not both")
    settings = load_settings(config, flags)
    try:
        queries = query_file.read(queries_file) if queries_file else []
        search = body_file.read(body) if body else None
        _ = settings.profile_file  # a file that cannot be used is refused now, as by `serve`
        for scope in settings.scopes():
            clustering.check_options(settings.algorithm, settings.model, scope.language)
    except ValueError as error:
        raise terminal.Refusal(error) from None
    report = Report(as_json=as_json)
    try:
        _check(settings, index, query, queries, search, report)
    except Failure as failure:
        report.finding(failure.finding)
    except SettingsError as error:
        raise terminal.Refusal(error) from None
    report.close()
    sys.exit(0 if report.will_work else 1)


def _check(
    settings: Settings, index: str | None, query: str | None, queries: list[str], body: Object | None, report: "Report"
) -> None:
    from sidecar.commands.check import clicks, nodes, survey, trial
    from sidecar.commands.check.probe import Probe
    from sidecar.commands.remote import credentials, indices
    from sidecar.commands.remote.client import Client

    client = Client(settings, credentials.given())
    for finding in nodes.versions(client):
        report.finding(finding)
    report.finding(nodes.sniffing(client))
    target = indices.named(client, index) if index else indices.pick(client)
    report.finding(Finding("Index", target.name if index else f"{target.name} (picked; set it with --index)"))
    report.finding(trial.profile(target))
    terminal.warm_up(settings.model)
    probe = Probe(client, target, body)
    if queries:
        survey.run(probe, queries, report)
    else:
        trial.run(probe, query, report)
    for finding in clicks.prove(probe, report.best_query):
        report.finding(finding)
