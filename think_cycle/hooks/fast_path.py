"""Whether anything guards a line. It runs before every command, so it reads a few small files and imports little."""

import os

from think_cycle.guard import places
from think_cycle.guard.shell.command import Command
from think_cycle.guard.shell.commands import Unreadable, read_line
from think_cycle.hooks.guards import Guards
from think_cycle.hooks.known_policies import known_folders, note_folder
from think_cycle.hooks.moment import Moment
from think_cycle.project import checkouts, git_root, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from think_cycle.guard.policy.packs.matches import Match

_USERS_OWN = (
    "think-cycle: only the user may run `think-cycle trust`, `waive`, `approve`, `setup` or `install --remove`. "
    "Say what you need and why, and ask them to run it in their own terminal."
)
_MOST_PLACES = 200
# To look at a file is not to work in its tree.
_ONLY_LOOKING = {
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "wc",
    "diff",
    "echo",
    "printf",
    "less",
    "stat",
    "du",
    "tree",
}


class Hold:
    """Rules of one policy that hold a line."""

    def __init__(self, guards: Guards) -> None:
        self.guards = guards
        self.rules: dict[str, None] = {}
        self.commands: list[Command] = []


class Reading:
    def __init__(self, commands: list[Command], refusal: str = "") -> None:
        self.commands, self.refusal = commands, refusal  # a refusal is one that no approval lifts
        self.holds: dict[str, Hold] = {}
        self.policies: list[Guards] = []  # where the agent is, and where the commands run
        self.matches: list[Match] = []  # what the packs call destructive, whatever is on disk

    @property
    def guarded(self) -> list[Command]:
        held = [command for hold in self.holds.values() for command in hold.commands]
        return held + [match.command for match in self.matches]


def read(moment: Moment) -> Reading:
    line = moment.event.command
    if blind := next((each for each in moment.at_hand() if each.is_blind and line), None):
        moment.notices.append(blind.notice)
        return Reading([], f"think-cycle: {blind.fault}. What it guards is not known, so tell the user.")
    try:
        commands = read_line(line, moment.folder)
        if "think-cycle" in line.lower() and _is_users_own(commands):
            return Reading(commands, _USERS_OWN)
        return _with_holds(moment, Reading(commands))
    except Unreadable as error:
        if not _guards_any_line(moment) and "think-cycle" not in line:
            return Reading([])
        advice = "Split it up, and write long texts with a file tool"
        return Reading([], f"think-cycle: this line may be guarded and cannot be read, since {error}. {advice}.")


def _with_holds(moment: Moment, reading: Reading) -> Reading:
    """A command is judged where it will run, and where the files lie that it names."""
    if len({command.folder for command in reading.commands}) > _MOST_PLACES:
        raise Unreadable(f"it works in over {_MOST_PLACES} folders")
    named: dict[tuple[str, str], list[Guards]] = {}
    for command in reading.commands:
        folder = command.folder or moment.folder
        applying = list(moment.above(folder))
        if command.folder is None:
            known = (each for each in known_folders(moment.conversation) if places.has_policy(each))
            applying += [moment.guards_of(each) for each in known if is_within(each, moment.folder)]
        words = [] if command.program in _ONLY_LOOKING else command.words[0 if "/" in command.words[0] else 1 :]
        for word in (
            *words,
            *command.lead[1:],
            *(target for operator, target in command.redirections if ">" in operator),
        ):
            if (folder, word) not in named and len(named) < _MOST_PLACES and len(word) < 1_000:
                named[folder, word] = _policies_of(moment, folder, word.rpartition("=")[2])
            applying += named.get((folder, word), ())
        if command.program == "git" and "worktree" in command.words:
            _expect_worktree(moment, command, folder)
        held = [(guards, name) for guards in dict.fromkeys(applying) for name in guards.holding(command)]
        for guards, name in held or _held_from_afar(moment, command, applying):
            hold = reading.holds.setdefault(guards.folder, Hold(guards))
            hold.rules[name] = None
            hold.commands.append(command)
    folders = {command.folder or moment.folder for command in reading.commands}
    reading.policies = [*moment.at_hand(), *(each for folder in folders for each in moment.above(folder))]
    if packs := moment.packs(reading.policies):
        from think_cycle.guard.policy.packs.matches import matches

        reading.matches = matches(packs, reading.commands)
    return reading


def _policies_of(moment: Moment, folder: str, word: str) -> list[Guards]:
    path = os.path.join(folder, word)
    if word and not os.path.isdir(path) and "/" in word:
        path = os.path.dirname(path)
    return moment.above(path) if word and os.path.isdir(path) else []


def _expect_worktree(moment: Moment, command: Command, folder: str) -> None:
    """The agent may go on to write there with a file tool, of which no hook hears."""
    verbs, root = command.arguments.operands[:2], git_root(folder)
    if verbs == ["worktree", "add"] and root and moment.conversation:
        ours = [each for each in known_folders(moment.conversation) if is_within(each, root)]
        for target in command.arguments.operands[2:4]:
            for policy in {*ours, *(each.folder for each in moment.above(folder))}:
                note_folder(moment.conversation, os.path.realpath(os.path.join(folder, target)) + policy[len(root) :])


def _held_from_afar(moment: Moment, command: Command, applying: list[Guards]) -> list[tuple[Guards, str]]:
    """The policy where the agent is also guards what it runs elsewhere, unless that is another tree of the same."""
    held = [(each, name) for each in moment.at_hand() if each not in applying for name in each.holding(command)]
    folder = os.path.realpath(command.folder or moment.folder) if held else ""
    return [
        (guards, name)
        for guards, name in held
        if not any(
            is_within(folder, tree) for tree in checkouts(guards.folder)[1:] if not is_within(guards.folder, tree)
        )
    ]


def _is_users_own(commands: list[Command]) -> bool:
    from think_cycle.guard.shell.matching import USERS_OWN, Patterns

    return any(map(Patterns(USERS_OWN).matches, commands))


def _guards_any_line(moment: Moment) -> bool:
    has_met_others = os.path.exists(places.conversation_file(moment.conversation, "policies"))
    return has_met_others or any(each.rules or each.packs for each in (moment.users(), *moment.at_hand()))
