"""What an importer is given, and what it gives back."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from think_cycle.base.errors import Refusal
from think_cycle.base.jsontext import BadJson, json_values
from think_cycle.base.limits import IMPORT_BYTES
from think_cycle.base.masking import mask_json
from think_cycle.base.settings import decode_text
from think_cycle.base.text import digest
from think_cycle.core.events import Event, Started, dump_event, load_events
from think_cycle.core.insights import Insight

SQLITE_MAGIC = b"SQLite format 3\0"


@dataclass(frozen=True)
class ImportedSession:
    """Events must depend only on the file, times included: those that the session already has are skipped."""

    id: str  # kept if it is safe as a file name and not another owner's
    events: Sequence[Event]  # the first is a Started
    fallback_id: str | None = None  # used if `id` holds a session with a different first note


@dataclass(frozen=True)
class Bundle:
    sessions: Sequence[ImportedSession] = ()
    insights: Sequence[Insight] = ()  # those that no session of the bundle leaves by itself

    def masked(self) -> "Bundle":
        """Other servers store secrets as they were sent."""
        return Bundle(
            [replace(each, events=load_events(list(map(masked_event, each.events)))) for each in self.sessions],
            [Insight.model_validate(mask_json(each.model_dump(mode="json"))) for each in self.insights],
        )


def masked_event(event: Event) -> dict[str, Any]:
    return dict(mask_json(dump_event(event)))


@dataclass
class Source:
    """A file, and who it is imported for."""

    path: Path
    owner: str
    project: str

    @functools.cached_property
    def is_sqlite(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC

    @functools.cached_property
    def documents(self) -> list[Any]:
        """The file's JSON values: one, or several for JSON lines however they are indented. None for SQLite."""
        if self.is_sqlite:
            return []
        with self.path.open("rb") as file:
            data = file.read(IMPORT_BYTES)
        try:
            text = decode_text(data)
        except UnicodeError:
            raise Refusal("it is neither UTF-8 text nor a SQLite database") from None
        try:
            values = [value for _, value in json_values(text)]
        except BadJson as error:
            raise Refusal(f"it is not valid JSON at {error}") from None
        if not values:
            raise Refusal("it is empty")
        return values

    @property
    def document(self) -> dict[str, Any]:
        """The first JSON value if that is an object, to recognise a format by."""
        return self.documents[0] if self.documents and isinstance(self.documents[0], dict) else {}

    def has(self, *keys: str) -> bool:
        return self.document.keys() >= set(keys)

    def only_document(self) -> dict[str, Any]:
        if len(self.documents) != 1 or not isinstance(self.documents[0], dict):
            raise Refusal("it must hold one JSON object and nothing else")
        return self.documents[0]

    def derived_id(self, *names: object) -> str:
        return "t" + digest(self.owner, *names)

    def started(self, kind: Literal["cycle", "chain"], dialect: str, at: str, **fields: Any) -> Started:
        """The scope is filled in when the session's id is settled."""
        return Started(kind=kind, dialect=dialect, owner=self.owner, project=self.project, scope="", at=at, **fields)


@dataclass(frozen=True)
class Importer:
    name: str  # shown to people, and stored as where a session came from
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Bundle]  # a Refusal or a pydantic ValidationError names what is wrong
