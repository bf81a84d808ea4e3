"""`antfacets check`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import clustering
from sidecar.commands import terminal
from sidecar.commands.check.findings import Failure, Finding
from sidecar.commands.flags import load_settings, with_settings
from sidecar.outcome import Outcome
from sidecar.records import counted
from sidecar.settings import IndexSettings, Settings, SettingsError

_SETTINGS = (
    "upstream",
    *(name for name in Settings.model_fields if "upstream_" in name),
    "indices",
    *IndexSettings.model_fields,
    "budget",
    "algorithm",
    "model",
)
_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}
_MARGIN = " " * 16


@click.command()
@click.option("--index", help="The index, alias or pattern to try. By default, the largest that has text.")
@click.option("--query", help="The words to search for. By default, some that the documents hold.")
@with_settings(*_SETTINGS)
def check(index: str | None, query: str | None, config: Path | None, **flags: Any) -> None:
    """Say what the sidecar will do on a cluster, and what to fix. It only reads.

    It takes the settings of `serve`. Credentials come from ANTFACETS_CHECK_USER and ANTFACETS_CHECK_PASSWORD,
    from ANTFACETS_CHECK_AUTHORIZATION, or from a prompt. The exit code is 0 if topics will work.
    """
    settings = load_settings(config, flags)
    try:
        for scope in settings.scopes():
            clustering.check_options(settings.algorithm, settings.model, scope.language)
    except ValueError as error:
        raise terminal.Refusal(error) from None
    warnings = 0
    try:
        for found in _findings(settings, index, query):
            if isinstance(found, Finding):
                _say(found)
                warnings += found.level == "warn"
            else:
                heading, *branches = terminal.tree(found)
                _say(Finding("Topics", heading))
                click.echo("\n".join(_MARGIN + line for line in branches))
    except Failure as failure:
        _say(failure.finding)
        sys.exit(1)
    except SettingsError as error:
        raise terminal.Refusal(error) from None
    click.echo(f"\nThe sidecar will work here{', with ' + counted(warnings, 'warning') if warnings else ''}.")


def _findings(settings: Settings, index: str | None, query: str | None) -> Iterator[Finding | Outcome]:
    from sidecar.commands.check import credentials, indices, nodes
    from sidecar.commands.check.client import Client
    from sidecar.commands.check.trial import Trial

    client = Client(settings, credentials.given())
    yield from nodes.versions(client)
    yield nodes.sniffing(client)
    target = indices.named(client, index) if index else indices.pick(client)
    yield Finding("Index", target.name if index else f"{target.name} (picked; set it with --index)")
    terminal.warm_up(settings.model)
    yield from Trial(client, target).run(query)


def _say(finding: Finding) -> None:
    level = click.style(f"{finding.level:<5}", fg=_COLOURS[finding.level], bold=True)
    click.echo(f"{level} {finding.subject:<9} {terminal.printable(finding.text)}")
    if finding.cure:
        click.echo(_MARGIN + terminal.printable(finding.cure))
