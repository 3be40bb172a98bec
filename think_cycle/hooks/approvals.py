"""Whether a conversation's cycles approve a line, here and now."""

import contextlib
import json
import os
import shlex
from datetime import datetime, timedelta

from think_cycle.core.session import Session
from think_cycle.core.text import listing
from think_cycle.guard.policy import rules
from think_cycle.guard.policy.trust import policy_in_force
from think_cycle.guard.shell.commands import Command, read_line
from think_cycle.guard.shell.sameness import after_cd, begins_with
from think_cycle.guard.shell.words import Word
from think_cycle.guard.worktree.reading import take_snapshot
from think_cycle.hooks.moment import Moment
from think_cycle.hooks.wants import NO_APPROVAL, Denial, Want
from think_cycle.service import sessions
from think_cycle.service.workspace import Workspace, open_workspace

_LONGEST_QUOTED = 2_000


def first_unmet(moment: Moment, wants: list[Want], latest_first: list[str]) -> Denial | None:
    with contextlib.closing(open_workspace(moment.roots[0])) as workspace:
        linked = list(sessions.load_readable(workspace, latest_first))
        return next(filter(None, (_unmet(workspace, want, linked, moment) for want in wants)), None)


def _unmet(workspace: Workspace, want: Want, linked: list[Session], moment: Moment) -> Denial | None:
    def is_placed(session: Session) -> bool:
        """What is at stake depends on where a line starts, and is compared by itself."""
        return _start_of(session) == moment.folder if want.losses else session.folder == want.tree

    line, here = moment.event.command, moment.folder
    naming = [session for session in linked if session.approval and _names_line(session, line, here)]
    faults = {}
    for session in naming:
        if is_placed(session) or (want.losses and _has_faced(session, want)):
            if not (fault := _fault(workspace, session, want)):
                return None
            faults[session.id] = fault
    ours = [session for session in linked if is_placed(session)]
    still_open = next((session for session in ours if session.is_open), None)
    part = "" if naming else _approved_part(workspace, want, linked, line, here)
    if part:
        why = "only a part of this line is approved"
    elif faults:
        why = next(iter(faults.values()))
    elif naming:
        approved_for, wanted_for = (_start_of(naming[0]), here) if want.losses else (naming[0].folder, want.tree)
        why = f"its approval is for {approved_for}, not for {wanted_for}, where it would run"
    else:
        others = [json.dumps(named) for session in ours if session.approval for named in session.commands]
        approved = f" (approved, to be run alone and as written: {listing(others, most=3)[:_LONGEST_QUOTED]})"
        why = NO_APPROVAL + (approved if others else "")
    if still_open:
        return Denial(want, why, open_cycle=still_open.id, is_named=_names_line(still_open, line, here), part=part)
    return Denial(want, why, renewable=next(iter(faults), ""), part=part)


def _start_of(session: Session) -> str:
    """Where its commands are meant to start."""
    return session.directory or session.folder


def _names_line(session: Session, line: str, here: str) -> bool:
    """The line may first go to where the cycle's commands start."""
    folder, rest = after_cd(line)
    goes_there = bool(folder) and os.path.realpath(os.path.join(here, folder)) == _start_of(session)
    return rules.names_command(session, line) or (goes_there and rules.names_command(session, rest))


def _approved_part(workspace: Workspace, want: Want, linked: list[Session], line: str, here: str) -> str:
    """As a line that would be let through. It must come first, since what stands before it may change what it does."""
    for session in linked:
        start, is_ours = _start_of(session), want.losses or session.folder == want.tree
        for part in session.commands if session.approval and is_ours else ():
            alone = part if start == here else f"cd {shlex.quote(start)} && {part}"
            is_first = len(part) <= _LONGEST_QUOTED and begins_with(part, line)
            if is_first and _has_all_held(alone, here, want) and _names_line(session, alone, here):
                return "" if _fault(workspace, session, want) else alone
    return ""


def _has_all_held(line: str, here: str, want: Want) -> bool:
    def placed(commands: list[Command]) -> list[tuple[str, list[Word]]]:
        return [(os.path.realpath(each.folder) if each.folder else "", each.words) for each in commands]

    within = placed(read_line(line, here))
    return all(each in within for each in placed(want.commands))


def _has_faced(session: Session, want: Want) -> bool:
    return want.losses <= {item for stake in session.verdicts[-1].stakes for item in stake.items}


def _fault(workspace: Workspace, session: Session, want: Want) -> str | None:
    if not _has_faced(session, want):
        return "its approval did not cover all that is at stake now"
    policy = policy_in_force(session.folder)
    guarding = [rule for rule in policy.rules if rule.name in want.rules and not want.losses]
    age = workspace.clock() - datetime.fromisoformat(session.verdicts[-1].at)
    if age > timedelta(minutes=policy.approval_minutes):
        return f"its approval is over {policy.approval_minutes:g} minutes old"
    if not rules.was_under(session, guarding):
        return "its approval was not given under that rule as it is now"
    now = take_snapshot(session.folder, session.files, policy.watch, only=True)
    changed = rules.changed_since_approval(session, now, guarding)
    return f"{listing(changed)} changed after its approval" if changed else None
