"""Storing what importers read. Importing again adds only what is new."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from storage.protocol import DamagedLog, is_log_name
from think_cycle.base.errors import Refusal
from think_cycle.base.text import digest
from think_cycle.core.events import Branched, Concluded, Configured, Event, Noted, Started
from think_cycle.core.insights import Insight
from think_cycle.core.session import Draft, Session
from think_cycle.importers.bundle import Bundle, ImportedSession, Source, masked_event
from think_cycle.importers.registry import read_source
from think_cycle.service import insights, sessions
from think_cycle.service.transfer.divergence import kept_apart
from think_cycle.service.workspace import DELETED, SESSIONS, Workspace

Progress = Callable[[int, int], None]  # done, of all


@dataclass
class Imported:
    source: str
    sessions: int = 0  # new or extended
    insights: int = 0
    unchanged: int = 0


def import_file(workspace: Workspace, path: Path, progress: Progress | None = None) -> Imported:
    """The file is checked whole before anything is written."""
    name, bundle = read_file(workspace, path)
    return store_bundle(workspace, bundle, name, progress=progress)


def read_file(workspace: Workspace, path: Path) -> tuple[str, Bundle]:
    """The name of the file's format, and what it holds."""
    return read_source(Source(path, workspace.owner, workspace.project), workspace.other_importers())


def store_bundle(
    workspace: Workspace, bundle: Bundle, source: str, automatic: bool = False, progress: Progress | None = None
) -> Imported:
    """An automatic import leaves out what was deleted."""
    if any(importer.name == source for importer in workspace.other_importers()):
        bundle = kept_apart(workspace, bundle, source)
    imported, total = Imported(source), len(bundle.sessions) + len(bundle.insights)
    items: list[ImportedSession | Insight] = [*bundle.sessions, *bundle.insights]
    for done, item in enumerate(items, 1):
        if isinstance(item, ImportedSession):
            added = _store_session(workspace, item, source, automatic)
            imported.sessions += added
        else:
            added = insights.adopt(workspace, item, workspace.project, source)
            imported.insights += added
        imported.unchanged += not added
        if progress:
            progress(done, total)
    return imported


def _store_session(workspace: Workspace, item: ImportedSession, source: str, automatic: bool) -> bool:
    session_id = _settle_id(workspace, item)
    if automatic and workspace.store.stamps(DELETED, [session_id, item.id] if item.fallback_id else [session_id]):
        return False
    first, *events = item.events
    assert isinstance(first, Started)
    started = first.model_copy(update={"scope": f"scope-{session_id}"})

    def decide(draft: Draft) -> bool:
        session = draft.session
        # What was made here, or can open the gate, is never changed by a file.
        if session.version and (not session.imported or (session.kind, session.dialect) != (first.kind, first.dialect)):
            return False
        for event in _missing(session, events):
            draft.add(event)
        if draft.events:
            # Last, so that it voids any check or waiver that the file claims.
            at = draft.events[-1].at or first.at
            draft.add(Configured(imported=source, owner=workspace.owner, project=session.project, at=at))
        return bool(draft.events)

    try:
        return sessions.change(workspace, session_id, decide, start=started)
    except (ValueError, LookupError):
        raise Refusal(
            f"session {session_id} has changed here since it was imported; delete it to import it anew"
        ) from None


def _missing(session: Session, events: list[Event]) -> list[Event]:
    present = Counter(map(_identity, session.events))
    missing = []
    for event in events:
        key = _identity(event)
        present[key] -= 1
        if present[key] < 0 and not (isinstance(event, Noted) and event.id in session.positions):
            missing.append(event)
    return missing


def _identity(event: Event) -> str:
    """The same whichever of its secrets were known, and so masked, when it was imported."""
    ignored = {"answer"}
    # These take their time from a note, and a time without a zone reads differently once the machine's has changed.
    if isinstance(event, Branched | Concluded):
        ignored |= {"at"}
    if isinstance(event, Concluded) and event.path:
        ignored |= {"summary", "topic"}
    return digest({key: value for key, value in masked_event(event).items() if key not in ignored})


def _settle_id(workspace: Workspace, item: ImportedSession) -> str:
    own = "t" + digest(workspace.owner, "imported", item.id)
    if not is_log_name(item.id):
        return own
    for _, commit in workspace.store.latest(SESSIONS, [item.id]):
        if isinstance(commit, DamagedLog):
            raise commit
        if commit["head"]["owner"] != workspace.owner:
            return own
        if item.fallback_id and (existing := sessions.find(workspace, item.id)):
            first_note = next((event.id for event in item.events if isinstance(event, Noted)), None)
            return item.id if first_note in existing.positions else item.fallback_id
    return item.id
