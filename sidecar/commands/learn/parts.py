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
from sidecar.commands.learn.retries import ClusterFault
from sidecar.commands.learn.series import Series
from sidecar.commands.remote import indices
from sidecar.commands.remote.client import Client, Unreachable
from sidecar.commands.remote.findings import Failure
from sidecar.routes.records import counted, some_of

_WORDS_SHOWN = 15


def learn(client: Client, names: Sequence[str]) -> list[Profile]:
    """In the order of the names, all of which must be learnt. With no names, whatever can be, the largest first."""
    if names:
        targets = [indices.named(client, name) for name in dict.fromkeys(names)]  # a misspelt name fails at once
        return [_part(client, target, target.name)[0] for target in targets]
    found = []
    for name in naming.everything(client):
        if isinstance(name, PassedOver):
            _say(f"Passed over {name.name}: {name.why}")
            continue
        try:
            target = indices.named(client, name.to_sample() if isinstance(name, Series) else name)
            found.append(_part(client, target, name))
        except (Unreachable, ClusterFault):
            raise
        except Failure as failure:
            _say(f"Passed over {_name_of(name)}: {failure.finding.text}")
    if not found:
        raise Failure(
            "Index", "there is no index with text to learn", "Index some documents, or name one with --index."
        )
    return [part for part, _ in sorted(found, key=lambda pair: -pair[1])]


def described(part: Profile) -> Iterator[str]:
    """Words by which a person can tell whether the right text was learnt."""
    served = [name for name in part.serves if not name.startswith("-") and "[" not in name]
    also = f", also for {some_of(served)}" if served else ""
    yield click.style(terminal.printable(part.name), bold=True) + terminal.printable(also)
    shown = {"dullest:": part.dullest(_WORDS_SHOWN), "telling:": part.most_telling(_WORDS_SHOWN)}
    if not any(shown.values()):
        yield "  too little text to tell dull words from telling ones"
    for heading, words in shown.items():
        text = terminal.printable(", ".join(words))
        yield from textwrap.wrap(text, 110, initial_indent=f"  {heading} ", subsequent_indent=" " * 11)


def _part(client: Client, target: indices.Target, learnt: str | Series) -> tuple[Profile, int]:
    """Returns the part for a name or a series, and the number of documents that it stands for."""
    name, settings = _name_of(learnt), target.settings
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
        raise Failure("Fields", f"the documents of {name} have no text in {some_of(drawn.fields)}", cure)
    _say(f"Learning {name} from {len(drawn.hits):,} of {counted(drawn.total, 'document')}: {some_of(drawn.fields)}")
    with terminal.progress("Learning", len(drawn.hits), " documents") as bar:
        part = clustering.learn(
            drawn.hits, language=settings.language, stop_words=settings.stop_words, progress=bar.update
        )
    served = naming.served_by(client, learnt)
    if served.remark:
        _say(served.remark)
    return part.named(name, served.names), drawn.total


def _name_of(learnt: str | Series) -> str:
    return learnt.name if isinstance(learnt, Series) else learnt


def _say(text: str) -> None:
    click.echo(terminal.printable(text), err=True)
