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
    latest = {(each.path if each.dead_end else each.topic): each for each in session.conclusions}
    return [_from_conclusion(session, conclusion) for conclusion in latest.values()]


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
    return Insight(
        id=_insight_id(session, conclusion),
        goal=conclusion.topic or session.goal or excerpt(session.title, _GOAL_CHARACTERS),
        text=conclusion.summary,
        standing="dead-end" if conclusion.dead_end else "revised" if _was_overtaken(session, conclusion) else "ungated",
        at=conclusion.at,
    )


def _insight_id(session: Session, conclusion: Concluded) -> str:
    """Another answer has another id, so that retracting a wrong one leaves room for its correction."""
    if conclusion.dead_end:
        return f"{session.id}:{digest(conclusion.path)[:8]}"
    first = next(each for each in session.conclusions if not each.dead_end)
    is_first = not conclusion.topic and conclusion.summary == first.summary
    return session.id if is_first else f"{session.id}:{digest(conclusion.topic, conclusion.summary)[:8]}"


def _was_overtaken(session: Session, answer: Concluded) -> bool:
    """Since it was given, a thought on its path was revised or the path was given up."""
    revisions = (session.note(each) for note_id in answer.path for each in session.revisions.get(note_id, ()))
    given_up = (each for each in session.conclusions if each.dead_end and set(answer.path) <= set(each.path))
    later: list[Noted | Concluded] = [*revisions, *given_up]
    return bool(answer.path) and any(event.at > answer.at for event in later)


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
    if session.kind == "cycle":
        # A revision is of the steps that it resolves, or else of the one before it.
        revisions = (each for each in session.notes if each.label == "revision")
        return any(note.number in (each.resolves or (each.number - 1,)) for each in revisions)
    merged = (each for name in note.merges for each in session.line(name) if each.text in note.text)
    return any(each.id in session.revisions for each in (note, *merged))
