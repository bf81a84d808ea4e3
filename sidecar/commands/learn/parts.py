"""One part of the profile for each name."""

import textwrap
from collections.abc import Iterator, Sequence

import click

import clustering
from clustering import Profile
from sidecar.commands import terminal
from sidecar.commands.learn import names as naming
from sidecar.commands.learn import sample
from sidecar.commands.learn.names import PassedOver
from sidecar.commands.remote import indices
from sidecar.commands.remote.client import Client, Unreachable
from sidecar.commands.remote.findings import Failure
from sidecar.routes.records import counted, some_of

_WORDS_SHOWN = 15


def learn(client: Client, names: Sequence[str]) -> list[Profile]:
    """In the order of the names, all of which must be learnt. With no names, whatever can be, the largest first."""
    if names:
        targets = [indices.named(client, name) for name in dict.fromkeys(names)]  # a misspelt name fails at once
        return [_part(client, target)[0] for target in targets]
    found = []
    for name in dict.fromkeys(naming.everything(client)):
        if isinstance(name, PassedOver):
            _say(f"Passed over {name.name}: {name.why}")
            continue
        try:
            found.append(_part(client, indices.named(client, name)))
        except (Unreachable, sample.Unwell):
            raise
        except Failure as failure:
            _say(f"Passed over {name}: {failure.finding.text}")
    if not found:
        raise Failure(
            "Index", "there is no index with text to learn", "Index some documents, or name one with --index."
        )
    return [part for part, _ in sorted(found, key=lambda pair: -pair[1])]


def described(part: Profile) -> Iterator[str]:
    """Words by which a person can tell whether the right text was learnt."""
    also = f", also for {some_of(part.serves)}" if part.serves else ""
    yield click.style(terminal.printable(part.name), bold=True) + terminal.printable(also)
    shown = {"dullest:": part.dullest(_WORDS_SHOWN), "telling:": part.most_telling(_WORDS_SHOWN)}
    if not any(shown.values()):
        yield "  too little text to tell dull words from telling ones"
    for heading, words in shown.items():
        text = terminal.printable(", ".join(words))
        yield from textwrap.wrap(text, 110, initial_indent=f"  {heading} ", subsequent_indent=" " * 11)


def _part(client: Client, target: indices.Target) -> tuple[Profile, int]:
    """With the number of documents that it stands for."""
    name, settings = target.name, target.settings
    target.require_known_fields()
    with terminal.progress(f"Reading {terminal.printable(name)}", clustering.SAMPLE_HITS, " documents") as bar:

        def advance(read: int, wanted: int) -> None:
            bar.total = wanted
            bar.update(read - bar.n)

        drawn = sample.draw(client, target, advance)
    if not drawn.total:
        raise Failure("Index", f"{name} has no documents", "Index some, or give another --index.")
    if not drawn.hits:
        cure = "Name fields that hold text with --fields. They must be in `_source` or stored."
        raise Failure("Fields", f"the documents of {name} have no text in {some_of(target.fields)}", cure)
    _say(f"Learning {name} from {len(drawn.hits):,} of {counted(drawn.total, 'document')}: {some_of(target.fields)}")
    with terminal.progress("Learning", len(drawn.hits), " documents") as bar:
        part = clustering.learn(
            drawn.hits, language=settings.language, stop_words=settings.stop_words, progress=bar.update
        )
    serves = naming.behind(client, name)
    if serves is None:
        _say(f"This account may not see the aliases and indices behind {name}, so only that name will be served")
    return part.named(name, tuple(serves or ())), drawn.total


def _say(text: str) -> None:
    click.echo(terminal.printable(text), err=True)
