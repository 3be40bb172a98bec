"""A server cannot tell which conversation calls it. The hook after the call sees both, and ties them together."""

import contextlib
import json
import os
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from think_cycle.core.session import Session
from think_cycle.core.text import excerpt
from think_cycle.guard import places, witness
from think_cycle.hooks import baselines, conversation
from think_cycle.hooks.moment import Moment
from think_cycle.service import sessions
from think_cycle.service.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from think_cycle.hosts.events import Json

_WRITING = ("start", "step", "finalize", "reset")
_HOLDERS = ("structuredContent", "structured_content", "content", "llmContent", "text", "result", "returnDisplay")
_DEEPEST = 8
_JUST_NOW = timedelta(seconds=60)
_MOST_CYCLES = 100


def answer(moment: Moment) -> "Json | None":
    event = moment.event
    sent = _parsed(event.tool_input)
    arguments = {key.casefold(): value for key, value in sent.items()} if isinstance(sent, dict) else {}
    action = str(arguments.get("action")).strip().casefold()
    if action not in _WRITING or (reply := _reply_in(event.tool_result, 0)) is None:
        return event.let_through()
    with contextlib.closing(open_workspace(moment.roots[0])) as workspace:
        # The payload only says which cycle. Where it stands is read from the store.
        session = sessions.find(workspace, reply["sessionId"])
        if session and not _is_its_own(workspace, session, action, reply):
            return event.let_through()
    with conversation.changing(moment.conversation) as state:
        state.cycles.pop(reply["sessionId"], None)
        state.cycles[reply["sessionId"]] = excerpt(session.goal, 120) if session else ""
        state.cycles = dict(list(state.cycles.items())[-_MOST_CYCLES:])
    if session is None or not session.is_open:
        return event.let_through()
    if os.path.isdir(session.folder):
        moment.above(session.folder)
        baselines.note_new_trees(moment)
    witness.link(session.id, moment.conversation, moment.is_witnessed)
    if action != "start":
        return event.let_through()
    is_placed = arguments.get("directory") or session.renews or not places.has_policy(moment.tree)
    if is_placed or session.folder in places.policy_folders(moment.folder):
        return event.let_through()
    return event.tell_agent(
        f"think-cycle: this cycle is about {session.folder}, and you are working in {moment.tree}. Its checks would "
        'not see your files, and its approval opens nothing here. Call action="reset" on it, then action="start" '
        f"with directory={json.dumps(moment.folder, ensure_ascii=False)}."
    )


def _is_its_own(workspace: Workspace, session: Session, action: str, reply: dict[str, Any]) -> bool:
    if session.kind != "cycle" or session.is_history:
        return False
    if session.state != "completed":
        return True
    is_recent = workspace.clock() - datetime.fromisoformat(session.updated_at) <= _JUST_NOW
    # A retry key gives the first reply again, but only one conversation got it first.
    return action == "finalize" and not reply.get("repeated") and is_recent and conversation.claim(session.id)


def _reply_in(value: Any, depth: int) -> dict[str, Any] | None:
    """Each host wraps a tool's result in its own way."""
    value = _parsed(value)
    if isinstance(value, dict) and isinstance(value.get("sessionId"), str):
        return value
    inner = [value.get(key) for key in _HOLDERS] if isinstance(value, dict) else value
    if depth >= _DEEPEST or not isinstance(inner, list):
        return None
    return next((reply for each in inner if (reply := _reply_in(each, depth + 1))), None)


def _parsed(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Gemini CLI puts tags around the text.
    for start in sorted(place for place in (value.find("{"), value.find("[")) if place >= 0):
        try:
            return json.JSONDecoder().raw_decode(value, start)[0]
        except ValueError:
            continue
    return None
