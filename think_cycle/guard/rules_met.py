"""Which rules an action meets. It runs before every command, so it reads a few small files and imports little."""

import os

from think_cycle.base import places
from think_cycle.base.project import checkouts, git_root, is_within
from think_cycle.guard.action import FILE_TOOL, Action
from think_cycle.guard.context import Context
from think_cycle.journal.notes import KNOWN_POLICY
from think_cycle.policy.compiled import CompiledPolicy, CompiledRule
from think_cycle.shell.grammars import SERVER_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from think_cycle.policy.packs.matches import Match
    from think_cycle.shell.command import Command

# What only a person may run, whatever the policy.
USERS_OWN = [
    f"think-cycle {words}" for words in ("trust", "waive", "approve", "setup", "install --remove", "undo --purge")
]
_ONLY_THE_USER = (
    "think-cycle: only the user may run `think-cycle trust`, `waive`, `approve`, `setup`, `install --remove` or "
    "`undo --purge`. Say what you need and why, and ask them to run it in their own terminal."
)
_MOST_PLACES = 200


class RuleMatch:
    """A rule of a project's policy, and a command that it guards."""

    def __init__(self, policy: CompiledPolicy, rule: str, command: "Command") -> None:
        self.policy, self.rule, self.command = policy, rule, command


class Reading:
    def __init__(self, context: Context, commands: "list[Command]", refusal: str = "") -> None:
        self.commands, self.refusal = commands, refusal  # a refusal is one that no approval lifts
        self.protection = context.protection(command.folder for command in commands[:_MOST_PLACES] if command.folder)
        self.only_reads = False
        self.of_policies: list[RuleMatch] = []
        self.of_packs: list[Match] = []  # what the packs call destructive, whatever is on disk

    @property
    def needs_nothing(self) -> bool:
        """No decision, no copy and no note, as is the case with most lines."""
        return self.only_reads and not (self.refusal or self.of_policies or self.protection.ask)

    @property
    def leaves_a_job(self) -> bool:
        waits = any(each.program == "wait" for each in self.commands)
        return not waits and any(each.line.starts_a_job for each in self.commands)

    @property
    def guarded(self) -> "list[Command]":
        sure = [each.command for each in self.of_packs if not each.is_broad]
        return [each.command for each in self.of_policies] + sure


def read(context: Context, action: Action) -> Reading:
    for path in action.paths:
        context.above(os.path.dirname(path))
    if not (line := action.line):
        return Reading(context, [])
    if blind := next((each for each in context.at_hand() if each.data.get("is_blind")), None):
        context.notices.append(f"think-cycle: {blind.fault}. Until that is mended, nothing can be approved.")
        return Reading(context, [], f"think-cycle: {blind.fault}. What it guards is not known, so tell the user.")
    from think_cycle.shell.commands import Unreadable, read_line  # a file tool seldom needs the shell
    from think_cycle.shell.effects import only_reads

    try:
        commands = read_line(line, context.folder)
        if len({command.folder for command in commands}) > _MOST_PLACES:
            raise Unreadable(f"it works in over {_MOST_PLACES} folders")
    except Unreadable as error:
        said = f"think-cycle: this line may be guarded and cannot be read, since {error}"
        return Reading(context, [], f"{said}. Split it up, and write long texts with a file tool.")
    is_users_own = "think-cycle" in line.lower() and _is_users_own(commands)
    reading = Reading(context, commands, _ONLY_THE_USER if is_users_own else "")
    reading.only_reads = bool(commands) and all(map(only_reads, commands))
    reading.of_policies = _of_policies(context, commands)
    if not reading.only_reads:
        from think_cycle.policy.packs.matches import matches
        from think_cycle.shell.scripts.reading import with_scripts

        reading.commands = with_scripts(commands)
        reading.of_packs = list(filter(_may_count, matches(context.packs(reading.protection), reading.commands)))
    return reading


def _may_count(match: "Match") -> bool:
    """Asking git first is cheaper than loading all that finds stakes."""
    if match.rule != "databases.migration":
        return True
    from think_cycle.guard.stakes.migrations.new import follows_a_generator, new_migrations

    return follows_a_generator(match.command) or bool(new_migrations(match.command))


def _of_policies(context: Context, commands: "list[Command]") -> list[RuleMatch]:
    """A command is judged where it will run, and where the files lie that it names."""
    from think_cycle.shell.effects import only_reads

    found: list[RuleMatch] = []
    named: dict[tuple[str, str], list[CompiledPolicy]] = {}
    for command in commands:
        folder = command.folder or context.folder
        applying = list(context.above(folder))
        if command.folder is None:
            known = (each for each in context.notes.all(KNOWN_POLICY) if places.has_policy(each))
            applying += [context.policy(each) for each in known if is_within(each, context.folder)]
        # To look at a file is not to work in its tree.
        words = [] if only_reads(command) else command.words[0 if "/" in command.words[0] else 1 :]
        written = (target for operator, target in command.redirections if ">" in operator)
        for word in (*words, *command.lead[1:], *written):
            if (folder, word) not in named and len(named) < _MOST_PLACES and len(word) < 1_000:
                named[folder, word] = _policies_at(context, folder, word.rpartition("=")[2])
            applying += named.get((folder, word), ())
        if command.program == "git" and command.arguments.operands[:2] == ["worktree", "add"]:
            _expect_worktree(context, command, folder)
        found += _guarding(list(dict.fromkeys(applying)), command) or _guarding_from_afar(context, command, applying)
    return found


def _guarding(policies: list[CompiledPolicy], command: "Command") -> list[RuleMatch]:
    rules = ((policy, rule) for policy in policies for rule in policy.rules)
    return [RuleMatch(policy, rule.name, command) for policy, rule in rules if _holds(rule, command)]


def _holds(rule: CompiledRule, command: "Command") -> bool:
    """A pattern such as "*--force*" was written for shell lines, not for the text in a tool's arguments."""
    is_tool = command.program in (SERVER_TOOL, FILE_TOOL)
    return (not is_tool or any(each.startswith(command.program) for each in rule.commands)) and rule.holds(command)


def _policies_at(context: Context, folder: str, word: str) -> list[CompiledPolicy]:
    path = os.path.join(folder, word)
    if word and not os.path.isdir(path) and "/" in word:
        path = os.path.dirname(path)
    return context.above(path) if word and os.path.isdir(path) else []


def _expect_worktree(context: Context, command: "Command", folder: str) -> None:
    """The agent may go on to write there in a way of which no hook hears."""
    if (root := git_root(folder)) and context.conversation:
        ours = [each for each in context.notes.all(KNOWN_POLICY) if is_within(each, root)]
        for target in command.arguments.operands[2:4]:
            for policy in {*ours, *(each.folder for each in context.above(folder))}:
                context.notes.once(KNOWN_POLICY, os.path.realpath(os.path.join(folder, target)) + policy[len(root) :])


def _guarding_from_afar(context: Context, command: "Command", applying: list[CompiledPolicy]) -> list[RuleMatch]:
    """The policy where the agent is also guards what it runs elsewhere, unless that is another tree of the same."""
    found = _guarding([each for each in context.at_hand() if each not in applying], command)
    folder = os.path.realpath(command.folder or context.folder) if found else ""

    def is_in_sibling(home: str) -> bool:
        return any(is_within(folder, tree) for tree in checkouts(home)[1:] if not is_within(home, tree))

    return [match for match in found if not is_in_sibling(match.policy.folder)]


def _is_users_own(commands: "list[Command]") -> bool:
    from think_cycle.shell.matching.patterns import Patterns

    return any(map(Patterns(USERS_OWN).matches, commands))
