"""export_session and import_session, which reach only the exports folder."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from storage import disk
from think_cycle.base.errors import Refusal, SessionNotFound
from think_cycle.base.limits import NOTES_PER_SESSION
from think_cycle.base.masking import mask_json
from think_cycle.base.text import digest, excerpt, listing
from think_cycle.core.events import Configured
from think_cycle.core.session import Draft, Session
from think_cycle.dialects.worklog import rules, stage_analysis, stages
from think_cycle.dialects.worklog.access import Access, sessions_of
from think_cycle.dialects.worklog.importer import ARCHIVE_FORMAT, Archive, LegacyExport, replay_archive
from think_cycle.dialects.worklog.legacy import clear
from think_cycle.dialects.worklog.rules import DIALECT, MAIN, Id
from think_cycle.dialects.worklog.stages import LEGACY
from think_cycle.importers.bundle import Source
from think_cycle.tools.arguments import SnakeArguments, Unmasked
from think_cycle.tools.toolset import Call, Json

M = TypeVar("M", bound=BaseModel)

_LARGEST_FILE = 16 << 20


class FileArguments(SnakeArguments):
    file_path: Annotated[str, Unmasked] = Field(
        min_length=1, max_length=255, description="Inside the exports folder, such as plan.json"
    )
    session_id: Id = Field(LEGACY, description="Default legacy")


def export_session(access: Access, call: Call, given: FileArguments) -> Json:
    path = _inside_exports(access, call, given.file_path)

    def look(session: Session) -> tuple[Json, int]:
        saved = _legacy_export(session, call.workspace.now()) if given.session_id == LEGACY else _archive(session)
        return saved, len(session.notes)

    saved, count = access.read(call, given.session_id, look)
    data = json.dumps(saved, ensure_ascii=False, indent=2).encode() + b"\n"
    if len(data) > _LARGEST_FILE:
        raise Refusal("the session is over the limit of 16 MiB for an archive; use `think-cycle export`")
    with _explaining("write"):
        disk.make_private_folder(path.parent)
        disk.write_whole(path, data)
    return _done(given, "exported", count) | {"file_path": str(path)}


def import_session(access: Access, call: Call, given: FileArguments) -> Json:
    path = _inside_exports(access, call, given.file_path)
    source = Source(path, call.workspace.owner, call.workspace.project)
    with _explaining("read"):
        if not path.is_file():
            raise Refusal("file_path: there is no such file in the exports folder", "NOT_FOUND")
        if path.stat().st_size > _LARGEST_FILE:
            raise Refusal("file_path: the file is over the limit of 16 MiB; use `think-cycle import`")
        try:
            document = mask_json(source.only_document())
        except Refusal as refusal:
            raise Refusal(f"file_path: the file cannot be imported: {refusal}") from None
    if document.get("format") == ARCHIVE_FORMAT:
        return _done(given, "imported", _import_archive(call, given, _checked(Archive, document)))
    if given.session_id != LEGACY:
        raise Refusal("session_id: the file is no session archive; leave session_id out to import a legacy export")
    return _done(given, "imported", _import_legacy(access, call, _checked(LegacyExport, document)))


def _import_archive(call: Call, given: FileArguments, archive: Archive) -> int:
    if given.session_id != archive.session_id:
        raise Refusal(f"session_id must be the archive's own, {archive.session_id}")
    ours = sessions_of(call)
    taken = Refusal("a session with that id exists, and an import never overwrites", "CONFLICT")

    def decide(draft: Draft) -> int:
        if draft.session.version:
            raise taken
        replay_archive(draft, archive)
        draft.add(Configured(imported=DIALECT))
        return len(archive.steps)

    try:
        start = ours.opening(archive.session_id, goal=archive.title, at=archive.created_at)
        return ours.change(archive.session_id, decide, start=start)
    except SessionNotFound:
        raise taken from None


def _import_legacy(access: Access, call: Call, export: LegacyExport) -> int:
    if len(export.thoughts) > NOTES_PER_SESSION:
        raise Refusal(f"the file is over the limit of {NOTES_PER_SESSION:,} records")
    if len({record.id for record in export.thoughts}) < len(export.thoughts):
        raise Refusal("two thoughts in the file have the same id")
    numbering = stages.Numbering(Session(LEGACY))
    for place, record in enumerate(export.thoughts, 1):
        try:
            numbering.admit(record)
        except Refusal as refusal:
            raise Refusal(f"record {place} of the file: {refusal}", refusal.code) from None

    def fill(draft: Draft) -> None:
        for record in export.thoughts:
            stages.append(draft, record)
        draft.add(Configured(imported=DIALECT))

    clear(access, call)
    access.change(call, LEGACY, fill)
    return len(export.thoughts)


def _checked(model: type[M], document: Json) -> M:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        faults = (f"{excerpt('.'.join(map(str, each['loc'])), 60)}: {each['msg']}" for each in error.errors())
        raise Refusal(f"the file is damaged: {listing(faults)}") from None


def _done(given: FileArguments, verb: str, count: int) -> Json:
    message = f"The session is {verb}."
    return {"session_id": given.session_id, "status": "success", "message": message, "thought_count": count}


def _inside_exports(access: Access, call: Call, file_path: str) -> Path:
    workspace = call.workspace
    if workspace.ephemeral:
        raise Refusal("there is no export or import with --ephemeral")
    if "\0" in file_path:
        raise Refusal("file_path must not hold a NUL character")
    # On a shared server, one owner must not read or overwrite another's files.
    is_guest = workspace.owner != workspace.settings.owner
    home = access.storage_dir / "owners" / digest(workspace.owner) if is_guest else access.storage_dir
    exports = Path(os.path.realpath(home / "exports"))
    path = Path(os.path.realpath(exports / file_path))
    if exports not in path.parents:
        raise Refusal("file_path must name a file inside the exports folder, such as plan.json", "PATH_OUTSIDE_EXPORTS")
    return path


@contextlib.contextmanager
def _explaining(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"cannot {verb} that file in the exports folder: {error.strerror}", "STORAGE_ERROR") from None


def _legacy_export(session: Session, now: str) -> Json:
    return {
        "version": 2,
        "thoughts": [stages.record_of(note) for note in session.notes],
        "lastUpdated": session.updated_at or now,
        "exportedAt": now,
        "metadata": {"totalThoughts": len(session.notes), "stages": stage_analysis.stage_counts(session)},
    }


def _archive(session: Session) -> Json:
    return {
        "format": ARCHIVE_FORMAT,
        "version": 1,
        "session_id": session.id,
        "title": session.goal,
        "mode": "freeform",
        "status": rules.status_of(session),
        "session_version": rules.version_of(session),
        "created_at": session.created_at,
        "completion": rules.completion_of(session),
        "steps": [
            {
                "id": note.id,
                "position": note.number,
                "created_at": note.at,
                "content": note.text,
                "kind": note.label or "note",
                "branch_id": note.branch or MAIN,
                "parent_step_id": note.extra.get("parent"),
                "supersedes_step_id": note.revises,
                "branch_from_step_id": session.branches[note.branch].origin if note.branch else None,
                "sources": note.extra.get("sources", []),
            }
            for note in session.notes
        ],
    }
