"""The topics of log lines: one for each kind of line. Such lines are alike by their pattern, so no ants sort them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from clustering.compiled import Flags
from clustering.logs import kinds, patterns
from clustering.topics.drafts import Draft
from clustering.values import Hit

_TRIED = 2  # kinds for each topic that is wanted, as some have no key of their own
_LEAST_COVER = 2 / 3  # of the hits must be of some kind, or their patterns are not what tells them apart


def topics(
    hits: Sequence[str | Hit],
    is_weak: Flags,
    names: Mapping[str, Flags],
    is_allowed: Callable[[str], bool],
    wanted: int,
) -> list[Draft]:
    """The vocabulary's `names`, and the commonest kinds that no name holds. Empty if they leave out many hits.

    All flags are for hits, and not for distinct texts: cleaning can make the texts of two messages equal.
    """
    lines = [patterns.line_of(hit) for hit in hits]
    order = sorted(range(len(hits)), key=lines.__getitem__)  # a tie must not go by the order of the hits
    drafts = [Draft(name, members, 0.0) for name, members in names.items()]
    for kind in kinds.find(patterns.find([lines[at] for at in order]), [], _TRIED * wanted, is_allowed):
        members = np.zeros(len(hits), bool)
        members[[order[at] for at in kind.lines]] = True
        is_named = any(name[members].all() for name in names.values())
        is_new = all(kind.best_key.casefold() != draft.label.casefold() for draft in drafts)
        narrows = 1 < members.sum() < len(hits)
        if is_new and narrows and not is_named and not is_weak[members].all():
            drafts.append(Draft(kind.best_key, members, kind.own_share, kinds.chance(kind.best_key)))
    covered = np.any([draft.members for draft in drafts], axis=0)
    return drafts[: max(wanted, len(names))] if covered.sum() >= _LEAST_COVER * len(hits) else []
