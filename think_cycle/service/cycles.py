"""The five actions on a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoring.model import Step
from think_cycle.core import cycles, gate, prompts
from think_cycle.core.cycles import Demands
from think_cycle.core.events import BackendMode
from think_cycle.core.gate import Observed, Standing
from think_cycle.core.session import Draft, Session
from think_cycle.errors import Refusal
from think_cycle.service import catalog, scopes, sessions
from think_cycle.service.cycle_replies import Extras, Reply, reminder, reply_for, step_warnings
from think_cycle.service.sessions import Retry
from think_cycle.service.workspace import Workspace

_OPEN_CYCLES_SHOWN = 10


@dataclass(frozen=True)
class Opening:
    goal: str
    context: str
    scope: str | None
    backend_mode: BackendMode
    budget: int


def start(
    workspace: Workspace,
    opening: Opening,
    steps: Sequence[Step],
    demands: Demands,
    extras: Extras,
    retry: Retry | None,
    related: Sequence[Reply] = (),
) -> Reply:
    # There is no session yet to look a retry key up in, so the key and input name the session.
    session_id = sessions.derived_id(workspace, "start", retry.key, retry.input) if retry else workspace.new_id()
    if opening.scope:
        scopes.join(workspace, opening.scope, session_id)
    started = sessions.opening(
        workspace,
        session_id,
        "cycle",
        scope=opening.scope,
        goal=opening.goal,
        context=opening.context,
        backend_mode=opening.backend_mode,
    )

    def decide(draft: Draft) -> Reply:
        cycles.raise_bar(draft, demands, opening.budget)
        return _work(draft, steps, extras) | ({"related": list(related)} if related else {})

    return sessions.change(workspace, session_id, decide, start=started, retry=retry)


def step(
    workspace: Workspace, session_id: str, steps: Sequence[Step], demands: Demands, extras: Extras, retry: Retry | None
) -> Reply:
    def decide(draft: Draft) -> Reply:
        session = _unapproved(draft.session)
        if not _is_writable(session):
            return reply_for(session, gate.standing(session, Observed()), extras, ["Nothing was stored."])
        if steps and len(session.notes) >= session.budget:
            standing = gate.standing(session, Observed())
            spent = replace(standing, state="blocked", codes=("MAX_LOOPS_REACHED", *standing.codes))
            return reply_for(session, spent, extras, ["The budget is spent, so nothing was stored."])
        cycles.raise_bar(draft, demands)
        return _work(draft, steps, extras)

    return sessions.change(workspace, session_id, decide, retry=retry)


def finalize(
    workspace: Workspace,
    session_id: str,
    answer: str | None,
    constraint_check: str,
    extras: Extras,
    retry: Retry | None,
) -> Reply:
    repeated: list[bool] = []

    def decide(draft: Draft) -> Reply:
        session = _cycle(draft.session)
        if not _is_writable(session):
            repeated.append(session.approval is not None)
            differs = session.approval and answer not in (None, session.approval.answer)
            warnings = ["This cycle was approved earlier for another answer, which stands."] if differs else []
            return reply_for(session, gate.standing(session, Observed()), extras, warnings)
        if answer is None:
            raise Refusal('finalAnswer: send your conclusion, such as "Add the column first, then backfill in batches"')
        return reply_for(session, cycles.finalize(draft, answer, constraint_check, Observed()), extras)

    reply = sessions.change(workspace, session_id, decide, retry=retry)
    if any(repeated):
        # The first finalize may have been cut off between the approval and its insight.
        sessions.save_insights(workspace, sessions.load(workspace, session_id))
    return reply


def reset(workspace: Workspace, session_id: str, retry: Retry | None = None) -> Reply:
    def decide(draft: Draft) -> Reply:
        session = _unapproved(draft.session)
        if _is_writable(session):
            cycles.abandon(draft)
        return reply_for(session, gate.standing(session, Observed()), Extras())

    return sessions.change(workspace, session_id, decide, retry=retry)


def status(workspace: Workspace, session_id: str | None, extras: Extras) -> Reply:
    if session_id:
        session = _cycle(sessions.load(workspace, session_id))
        return reply_for(session, standing_of(workspace, session), extras)
    selection = catalog.Selection(kind="cycle", dialect="native", states=catalog.OPEN_STATES)
    heads = catalog.heads(workspace, selection, limit=_OPEN_CYCLES_SHOWN)
    listed = [{"sessionId": head["id"], "goal": head["title"]} for head in heads]
    for head in heads:
        try:
            session = sessions.load(workspace, head["id"])
        except sessions.UNREADABLE:
            continue
        return reply_for(session, standing_of(workspace, session), extras) | reminder(session) | {"openCycles": listed}
    gate_closed = {"passed": False, "reasonCodes": []}
    return {"status": "none", "gate": gate_closed, "openCycles": [], "nextPrompts": [prompts.NO_OPEN_CYCLE]}


def standing_of(workspace: Workspace, session: Session) -> Standing:
    """Where a cycle stands now. Stores nothing."""
    return gate.standing(session, Observed())


def _work(draft: Draft, steps: Sequence[Step], extras: Extras) -> Reply:
    added = cycles.add_steps(draft, steps)
    return reply_for(draft.session, cycles.judge(draft, Observed()), extras, step_warnings(added))


def _cycle(session: Session) -> Session:
    if session.kind != "cycle":
        raise Refusal(f'sessionId: {session.id} is a chain, not a cycle; use action="start"', "SESSION_NOT_FOUND")
    return session


def _unapproved(session: Session) -> Session:
    if _cycle(session).approval:
        raise Refusal('sessionId: this cycle is complete and final; use action="start" for more', "SESSION_COMPLETED")
    return session


def _is_writable(session: Session) -> bool:
    return session.is_open and not gate.is_history(session)
