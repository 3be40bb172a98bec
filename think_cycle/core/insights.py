"""What a session leaves behind for recall. Derived from the session, so saving twice saves once."""

from typing import Literal

from think_cycle.core.events import Concluded, Noted, Stored
from think_cycle.core.session import Session
from think_cycle.core.text import digest, excerpt

Standing = Literal["observed", "claimed", "ungated", "revised", "dead-end"]

_GOAL_CHARACTERS = 300


class Insight(Stored):
    id: str  # the session's id, with ":" and more where a session leaves several
    goal: str
    text: str
    standing: Standing
    at: str
    keywords: tuple[str, ...] = ()


def insights_of(session: Session) -> list[Insight]:
    verdict = session.judged
    if session.kind == "cycle":
        if session.state != "completed" or not verdict or not verdict.verification:
            return []
        text = verdict.answer or ""
        return [Insight(id=session.id, goal=session.goal, text=text, standing=verdict.verification, at=verdict.at)]
    insights = (_from_conclusion(session, conclusion) for conclusion in session.conclusions)
    return list({insight.id: insight for insight in insights}.values())


def insights_digest(session: Session) -> str:
    """Changes whenever `insights_of` would; empty if there are none."""
    if session.kind == "cycle":
        verified = session.judged and session.judged.verification
        return digest(session.owner, session.project, session.imported) if verified else ""
    if not session.conclusions:
        return ""
    revised = sum(map(len, session.revisions.values()))
    return digest(session.owner, session.project, session.imported, session.name, len(session.conclusions), revised)


def _from_conclusion(session: Session, conclusion: Concluded) -> Insight:
    suffix = digest(conclusion.path) if conclusion.dead_end else digest(conclusion.topic) if conclusion.topic else ""
    revised_since = any(
        session.note(revision).at > conclusion.at
        for note_id in conclusion.path
        for revision in session.revisions.get(note_id, ())
    )
    return Insight(
        id=f"{session.id}:{suffix[:8]}" if suffix else session.id,
        goal=conclusion.topic or session.goal or excerpt(session.title, _GOAL_CHARACTERS),
        text=conclusion.summary,
        standing="dead-end" if conclusion.dead_end else "revised" if revised_since else "ungated",
        at=conclusion.at,
    )


def standing_of_note(session: Session, note: Noted | None) -> Standing:
    """How far a recalled note can be relied on."""
    if note and _was_revised(session, note):
        return "revised"
    if session.approval and session.approval.verification:
        return session.approval.verification
    paths = {
        kind: {each for c in session.conclusions if c.dead_end == kind for each in c.path} for kind in (True, False)
    }
    return "dead-end" if note and note.id in paths[True] - paths[False] else "ungated"


def _was_revised(session: Session, note: Noted) -> bool:
    # In a cycle, a revision revises the step before it.
    following = session.notes[session.positions[note.id] + 1 :][:1]
    return note.id in session.revisions or (session.kind == "cycle" and any(n.label == "revision" for n in following))
