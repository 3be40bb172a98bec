"""The events that need the policy or the store."""

import contextlib
from typing import TYPE_CHECKING

from think_cycle.guard.places import has_policy
from think_cycle.guard.policy_file import BrokenPolicy
from think_cycle.guard.trust import InForce, policy_in_force, trusted_only
from think_cycle.hooks import hosts, memory

if TYPE_CHECKING:
    from think_cycle.hooks.hosts import Json


def handle(event: hosts.Event, project: str, guarded: bool, notice: str) -> "Json | None":
    try:
        policy = policy_in_force(project)
    except BrokenPolicy as error:
        if guarded:
            raise
        policy = _what_is_left(project)
        if event.kind in (hosts.START, hosts.STOP):
            notice = f"think-cycle: {error}. Until that is mended, nothing can be approved."
    start = memory.baseline(event.conversation, project, policy) if has_policy(project) else None
    if event.kind in (hosts.COMMAND, hosts.AFTER_TOOL) and not (guarded or event.is_cycle_call):
        return event.let_through(notice)

    from think_cycle.hooks import approvals, linking, resuming, stopping
    from think_cycle.service.workspace import open_workspace

    with contextlib.closing(open_workspace(project)) as workspace:
        if event.kind == hosts.STOP:
            return stopping.judge_stop(event, workspace, policy, start, notice)
        if event.kind == hosts.START:
            context = resuming.open_cycle(workspace, event.conversation)
            return event.add_context(context, notice) if context else event.let_through(notice)
        if event.is_cycle_call:
            linking.link(event, workspace)
        elif reason := approvals.why_denied(workspace, event.conversation, policy, event.command):
            return event.deny_command(reason)
    return event.let_through(notice)


def _what_is_left(project: str) -> InForce:
    try:
        return trusted_only(project)
    except BrokenPolicy:
        return InForce()
