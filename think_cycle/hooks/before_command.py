"""Whether a guarded line may run and, if not, why and what to do. Without a cycle to look up, it loads no store."""

import json
import os

from think_cycle.guard import places, tally
from think_cycle.hooks import conversation
from think_cycle.hooks.fast_path import Hold, Reading
from think_cycle.hooks.moment import Moment
from think_cycle.hooks.wants import NO_APPROVAL, Denial, Want
from think_cycle.masking import mask
from think_cycle.project import checkouts, is_within
from think_cycle.recall.lessons import last_lesson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from think_cycle.guard.stakes.assess import Stake
    from think_cycle.hosts.events import Json

_LONGEST_QUOTED = 2_000
_MOST_STAKES = 4
_THEN = 'follow nextPrompts until status is "completed", then run exactly that line.'


class Verdict:
    def __init__(self, stakes: "list[Stake]", denial: str = "", to_confirm: str = "") -> None:
        self.stakes, self.denial = stakes, denial
        self.to_confirm = to_confirm  # the rules for which a person must also say yes


def answer(moment: Moment, reading: Reading) -> "Json | None":
    verdict, event = decide(moment, reading), moment.event
    lost = " ".join(stake.text for stake in verdict.stakes)
    if verdict.denial:
        tally.note(moment.tree, tally.LOSS if lost else tally.DENIAL, mask(event.command))
        return moment.deny(verdict.denial)
    if verdict.to_confirm:
        said = f"think-cycle: this line is approved, and {verdict.to_confirm} also needs a person. {lost}".strip()
        return event.ask(said) if event.can_ask else moment.deny(f"{said} Ask the user to run it themselves.")
    if not lost:
        return moment.let_through()
    tally.note(moment.tree, tally.GIVEN_UP, mask(event.command))
    return moment.let_through(f"think-cycle: on its approval, the agent gives this up. {lost}")


def decide(moment: Moment, reading: Reading) -> Verdict:
    stakes, guarded = _stakes(moment, reading), reading.guarded
    wants = [Want(tree, list(hold.rules), guarded) for tree, hold in reading.holds.items()]
    if stakes:
        losses = frozenset(item for stake in stakes for item in stake.items)
        wants.insert(0, Want(moment.tree, list(dict.fromkeys(stake.rule for stake in stakes)), guarded, losses))
    if reading.refusal or not wants:
        return Verdict(stakes, reading.refusal)
    policies = [*reading.policies, *(hold.guards for hold in reading.holds.values())]
    if fault := next((each.fault for each in (moment.users(), *policies) if each.fault), ""):
        return Verdict(
            stakes, f"think-cycle: {fault}. Until that is mended, guarded commands are denied; tell the user."
        )
    if astray := next(filter(None, (_astray(moment, hold) for hold in reading.holds.values())), ""):
        return Verdict(stakes, astray)
    denial: Denial | None = Denial(wants[0], NO_APPROVAL)
    if cycles := conversation.recall(moment.conversation).cycles:
        from think_cycle.hooks import approvals

        denial = approvals.first_unmet(moment, wants, list(reversed(cycles)))
    if denial:
        return Verdict(stakes, _reason(moment, denial, stakes))
    confirm = {name for each in policies for name in each.confirm}
    of_packs = [each.rule for each in stakes if confirm & {each.rule.partition(".")[0], "default"}]
    named = [name for want in wants for name in want.rules if name in confirm or name in of_packs]
    return Verdict(stakes, to_confirm=", ".join(named))


def _stakes(moment: Moment, reading: Reading) -> "list[Stake]":
    if not reading.matches:
        return []
    from think_cycle.guard.losses import losses_of

    return losses_of(moment.packs(reading.policies), moment.event.command, moment.folder, reading.commands)


def _reason(moment: Moment, denial: Denial, stakes: "list[Stake]") -> str:
    want, call = denial.want, _call(moment, denial)
    if denial.part:
        alone = f"Run {json.dumps(denial.part, ensure_ascii=False)} by itself, and then the commands after it."
        return f"think-cycle: {denial.why}. {alone} If they must be one line, c{call[1:]}"
    lesson = "" if denial.renewable else last_lesson(want.tree, mask(moment.event.command), want.rules)
    if not want.losses:
        return (
            f"think-cycle: rule {', '.join(want.rules)} guards this command, and {denial.why}. {call} {lesson}".strip()
        )
    shown = stakes[:_MOST_STAKES]
    more = f" And {len(stakes) - len(shown)} more." if len(stakes) > len(shown) else ""
    lost, safer = " ".join(stake.text for stake in shown), "; ".join(dict.fromkeys(stake.safer for stake in shown))
    why = "" if denial.why == NO_APPROVAL else f" It is held since {denial.why}."
    return f"think-cycle: {lost}{more} Safer: {mask(safer)}.{why} If the loss is meant, c{call[1:]} {lesson}".strip()


def _astray(moment: Moment, hold: Hold) -> str:
    """An approval is of one tree, so it cannot open a command that may run in another unless the line says so."""
    tree, said = hold.guards.folder, f"think-cycle: rule {', '.join(hold.rules)} guards this command"
    has_rivals = len(checkouts(tree)) > 1 or hold.guards not in moment.at_hand()
    if has_rivals and any(command.folder is None for command in hold.commands):
        return f"{said}, and the line does not show in which worktree or folder it would run. Write that out."
    folders = [os.path.realpath(command.folder or moment.folder) for command in hold.commands]
    stands_outside = tree not in places.policy_folders(moment.folder) and not is_within(tree, moment.folder)
    if stands_outside and moment.folder in folders:
        return (
            f"{said} for {tree}, and no approval from there covers {moment.folder}, where it would run. Run it from "
            f"{tree}, with any change of folder written in the line."
        )
    return ""


def _call(moment: Moment, denial: Denial) -> str:
    line = moment.event.command.strip()
    is_quotable = len(line) <= _LONGEST_QUOTED and mask(line) == line
    named = json.dumps([line], ensure_ascii=False) if is_quotable else "[the whole line, as you wrote it]"
    if denial.renewable:
        return f'Call think_cycle with action="start", renews="{denial.renewable}" and a step on what changed, {_THEN}'
    if denial.open_cycle and denial.is_named:
        return f'Call think_cycle with action="status", sessionId="{denial.open_cycle}", {_THEN}'
    if denial.open_cycle:
        return f'Call think_cycle with action="step", sessionId="{denial.open_cycle}", commands={named}, {_THEN}'
    directory = moment.directory_for(denial.want.tree)
    where = f" directory={json.dumps(directory, ensure_ascii=False)}," if directory else ""
    return f'Call think_cycle with action="start",{where} a goal, the files it depends on and commands={named}, {_THEN}'
