"""What the events of older releases mean today. The stored events stay as they were written."""

from think_cycle.base.file_versions import ANY_MODE
from think_cycle.core.events import Blobs, Checked, Event, Judged, Waived

# By a released scorer's version, the causes that it did not block on as today's does.
_SINCE_2 = {"off-goal", "phase-unlabelled", "description", "only-plans", "generalities", "circling", "failure"}
_SINCE_2 |= {"answer-rejected", "answer-unrelated"}
_STRICTER_SINCE = {1: _SINCE_2, 2: _SINCE_2}


def upgraded(event: Event) -> Event:
    """Format 1 has bare blob ids, and of a submodule only its commit, in the place of a file."""
    if isinstance(event, Judged) and event.files and event.tree is None:
        return event.model_copy(update={"files": _in_any_mode(event.files), "submodules": event.files})
    if isinstance(event, Waived) and event.findings is None:
        return event.model_copy(update={"files": _in_any_mode(event.files)})
    return event


def excused_causes(approval: Judged) -> set[str]:
    """Those that do not fail its record when it is judged again."""
    return _STRICTER_SINCE.get(approval.scorer, set())


def was_answered(optional_check: Checked, approval: Judged) -> bool:
    """Format 1 took any revision for an answer to one that failed."""
    return approval.tree is None and optional_check.outcome != "passed"


def has_unnamed_stale_check(judged: Judged) -> bool:
    """Format 1 stored only the code, which does not say which of the required checks it means."""
    return "CHECK_STALE" in judged.codes and not judged.stale


def went_stale_together(required: list[Checked]) -> bool:
    """Then that code means each of them."""
    trees = {each.after.fingerprint if each.after and not each.disturbed else None for each in required}
    return len(trees) == 1 and None not in trees


def _in_any_mode(files: Blobs) -> Blobs:
    return {path: blob if not blob or " " in blob else blob + ANY_MODE for path, blob in files.items()}
