"""`antfacets learn`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import clustering
from sidecar.commands import terminal
from sidecar.commands.flags import load_settings, with_settings
from sidecar.commands.remote import CONNECTION
from sidecar.commands.remote.findings import Failure
from sidecar.config.settings import Settings, SettingsError
from sidecar.routes.records import counted


@click.command()
@click.option(
    "--index",
    "names",
    metavar="NAME",
    multiple=True,
    help="An index, alias, data stream or pattern; repeat it for more. By default, all that have text and get topics.",
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="The file to write. By default, the one in the setting `profile`.",
)
@with_settings(*CONNECTION, "indices", "fields", "language", "stop_words")
def learn(names: tuple[str, ...], output: Path | None, config: Path | None, **flags: Any) -> None:
    """Learn which words are telling in your indices, and which are dull. Give the file to `serve --profile`.

    It only reads a sample of each index. Credentials come from ANTFACETS_CHECK_USER and ANTFACETS_CHECK_PASSWORD,
    from ANTFACETS_CHECK_AUTHORIZATION, or from a prompt. The file holds words of the indices: guard it as you do them.
    """
    settings = load_settings(config, flags)
    output = output or settings.profile
    if output is None:
        raise click.UsageError("give the file to write, as in --output topics.profile")
    if not all(name.strip(", ") for name in names):
        raise click.UsageError("--index needs a name")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)) or output.is_dir():
        raise terminal.Refusal(f"{output} cannot be written; give a file in a folder that you may write to")
    try:
        for scope in settings.scopes():
            clustering.check_options(settings.algorithm, language=scope.language)
    except ValueError as error:
        raise terminal.Refusal(error) from None
    write(settings, names, output)
    click.echo(terminal.printable(f"Serve with --profile {output}, or send SIGHUP to a sidecar that has it."))


def write(settings: Settings, names: Sequence[str], output: Path) -> None:
    """The old file stays unless all goes well."""
    from sidecar.commands.learn import parts
    from sidecar.commands.learn.retries import RetryingClient
    from sidecar.commands.remote import credentials

    try:
        # The old profile plays no part in the new one, and need not exist.
        client = RetryingClient(settings.model_copy(update={"profile": None}), credentials.given())
        learnt = parts.learn(client, names)
    except Failure as failure:
        raise terminal.Refusal(f"{failure.finding.text}. {failure.finding.cure} Nothing was written.") from None
    except SettingsError as error:
        raise terminal.Refusal(error) from None
    try:
        clustering.Profile.save_all(learnt, output)
    except (OSError, ValueError) as error:
        raise terminal.Refusal(f"{output} could not be written: {error}") from None
    for part in learnt:
        click.echo("\n".join(parts.described(part)))
    size = f"{output.stat().st_size / 1e6:.1f} MB"
    click.echo(terminal.printable(f"Wrote {counted(len(learnt), 'part')} to {output} ({size})."))
