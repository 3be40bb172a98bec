"""Recognising a file by its content, and checking it whole."""

import sqlite3
from collections.abc import Sequence

from pydantic import ValidationError

from think_cycle.base.errors import Refusal
from think_cycle.base.limits import IMPORT_BYTES
from think_cycle.core.events import UnknownEvent
from think_cycle.core.session import Draft, Session
from think_cycle.importers.bundle import Bundle, ImportedSession, Importer, Source
from think_cycle.importers.own_export import OWN_EXPORT, is_own_tables
from think_cycle.importers.think_mcp import THINK_MCP_IMPORTERS


def read_source(source: Source, others: Sequence[Importer]) -> tuple[str, Bundle]:
    """The name of the file's format, and what it holds."""
    importers = [OWN_EXPORT, *THINK_MCP_IMPORTERS, *others]
    try:
        if not source.path.is_file():
            raise Refusal("it is not a file" if source.path.exists() else "there is no such file")
        if source.path.stat().st_size > IMPORT_BYTES:
            raise Refusal(f"it is over the limit of {IMPORT_BYTES >> 20} MiB for an imported file")
        importer = next((each for each in importers if each.recognises(source)), None)
        if importer is None:
            names = ", ".join(dict.fromkeys(each.name for each in importers))
            raise Refusal(f"its content is in none of the formats that can be imported ({names})")
        # Our own export must come back as it was stored.
        bundle = importer.read(source) if importer is OWN_EXPORT else importer.read(source).masked()
        for session in bundle.sessions:
            _check(session)
    except UnknownEvent as unknown:
        raise Refusal(f"it {unknown}") from None
    except ValidationError as error:
        if is_own_tables(source):  # they look like those of a server that can be imported
            raise Refusal("a sqlite export is only for browsing; to move sessions, export them as json") from None
        first = error.errors()[0]
        raise Refusal(f"it is damaged at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}") from None
    except sqlite3.Error as error:
        raise Refusal(f"it is a damaged SQLite database: {error}") from None
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror}") from None
    return importer.name, bundle


def _check(imported: ImportedSession) -> None:
    draft = Draft(Session(imported.id), "")
    try:
        for event in imported.events:
            draft.add(event)
    except ValueError as error:
        raise Refusal(f"session {imported.id[:64]!r} is damaged: {error}") from None
    except LookupError as error:
        raise Refusal(f"session {imported.id[:64]!r} is damaged: it refers to {error}, which it lacks") from None
