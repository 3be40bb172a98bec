"""When a revision is no revision."""

from scoring.similarity import similarity
from think_cycle.core.events import Noted
from think_cycle.core.session import Session

SHALLOW_ABOVE = 0.85
CIRCULAR_ABOVE = 0.8
# Keeps a revision in a very long chain as cheap as any other thought.
_LOOK_BACK = 100


def revision_fault(session: Session, text: str, target: Noted) -> str | None:
    if similarity(text, target.text) > SHALLOW_ABOVE:
        return f"SHALLOW: this revision says the same as thought {target.number}; say what changes"
    position = session.positions[target.id]
    for earlier in session.notes[max(0, position - _LOOK_BACK) : position]:
        if not earlier.revises and similarity(text, earlier.text) > CIRCULAR_ABOVE:
            return f"CIRCULAR: this revision goes back to thought {earlier.number}; say what is new"
    return None
