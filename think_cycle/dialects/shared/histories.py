"""Histories that the caller numbers. Numbers may repeat, skip or lead nowhere, and one history holds many problems."""

from dataclasses import dataclass
from typing import Any, Protocol

from think_cycle.base.masking import mask
from think_cycle.base.text import excerpt
from think_cycle.core.events import Branched, Concluded, Noted
from think_cycle.core.session import Draft, Session

_TOPIC_CHARACTERS = 160
# Some callers mark every thought as the last; each conclusion must stay small all the same.
_LONGEST_PATH = 100


@dataclass(frozen=True)
class Links:
    """What a caller said about a thought's place. It is kept as sent, and linked where it leads to a note."""

    is_revision: bool | None = None
    revises: float | None = None
    fork: float | None = None
    branch: str | None = None
    needs_more: bool | None = None


class Numbered(Protocol):
    """A thought as the reference server takes it."""

    @property
    def thought(self) -> str: ...
    @property
    def thought_number(self) -> float: ...
    @property
    def total_thoughts(self) -> float: ...
    @property
    def next_thought_needed(self) -> bool: ...
    @property
    def links(self) -> Links: ...


def append_numbered(draft: Draft, sent: Numbered, *, branch_needs_fork: bool = True, **fields: Any) -> Noted:
    """The total is raised to the number. A branch id without a fork leaves the thought on the main line."""
    return _append(
        draft,
        sent.links,
        joins_branch=sent.links.fork is not None or not branch_needs_fork,
        text=sent.thought,
        number=sent.thought_number,
        total=max(sent.total_thoughts, sent.thought_number),
        more=sent.next_thought_needed,
        **fields,
    )


def _append(draft: Draft, links: Links, *, joins_branch: bool, at: str = "", **fields: Any) -> Noted:
    session = draft.session
    branch = links.branch if joins_branch else None
    if branch is not None and branch not in session.branches:
        origin = _numbered(session, links.fork, None)
        draft.add(Branched(name=branch, origin=origin.id if origin else None, at=at))
    target = None if links.is_revision is False else _numbered(session, links.revises, branch)
    sent = {
        "isRevision": links.is_revision,
        "revisesThought": links.revises,
        "branchFromThought": links.fork,
        "branchId": None if joins_branch else links.branch,
        "needsMoreThoughts": links.needs_more,
    }
    extra = {name: value for name, value in (sent | fields.pop("extra", {})).items() if value is not None}
    return draft.note(branch=branch, revises=target.id if target else None, extra=extra, at=at, **fields)


def links_of(note: Noted) -> Links:
    sent = note.extra.get
    branch = sent("branchId") if note.branch is None else note.branch
    return Links(
        sent("isRevision"), sent("revisesThought"), sent("branchFromThought"), branch, sent("needsMoreThoughts")
    )


def conclude_if_last(draft: Draft, at: str = "") -> None:
    """If the latest thought says that none follows, it is the answer to the problem that was last begun."""
    session = draft.session
    last = session.notes[-1]
    if last.more is not False or not last.text.strip():
        return
    start = next((place for place in reversed(range(len(session.notes))) if _begins(session.notes[place])), 0)
    problem = session.notes[start:]
    path = [note.id for note in problem if note.branch in (None, last.branch) and note.id not in session.revisions]
    topic = excerpt(mask(problem[0].text), _TOPIC_CHARACTERS)  # an imported secret must not be cut in two
    draft.add(Concluded(summary=last.text, path=tuple(path[-_LONGEST_PATH:]), topic=topic, at=at))


def _begins(note: Noted) -> bool:
    return note.number == 1 and note.branch is None and not note.revises


def _numbered(session: Session, number: float | None, branch: str | None) -> Noted | None:
    """The latest with that number, on this line or the main one if there is any."""
    if number is None:
        return None
    near = (note for note in reversed(session.notes) if note.number == number and note.branch in (None, branch))
    return next(near, None) or session.numbered(number)
