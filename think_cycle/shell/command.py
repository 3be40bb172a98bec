"""One call of a program."""

import re
from functools import cached_property
from itertools import takewhile

from think_cycle.shell.grammars import grammar_of
from think_cycle.shell.options import Arguments
from think_cycle.shell.words import Word, program_name

_LONGEST_TEXT = 120


class Line:
    """What the commands of one line share."""

    def __init__(self, text: str, folder: str | None) -> None:
        self.text, self.folder = text, folder
        self.commands: list[Command] = []
        # What it writes, by path.
        self.files: dict[str, Word] = {}
        # For each pattern that was tried on the line as a whole, the commands that it found.
        self.spanned: dict[str, set[Command]] = {}
        self.starts_a_job = False  # with `&`

    @cached_property
    def evenly_spaced(self) -> str:
        return " ".join(self.text.split())


class Command:
    """A wrapper is a command, and so is what it launches: `sudo rm x` is two."""

    def __init__(self, words: list[Word], folder: str | None, line: Line) -> None:
        self.words = words
        # Its bare name in lower case. A redirection that stands alone has the program ":".
        self.program = program_name(words[0])
        # Where it will run, if that can be known. For a remote command, where it is launched.
        self.folder = folder
        self.line = line
        # Such as "host db1" or "container web".
        self.remote = ""
        # The variables that the line sets for it.
        self.environment: dict[str, Word] = {}
        self.launcher: Command | None = None
        # The commands by whose scripts on disk it is run, the one in the line first.
        self.route: list[Command] = []
        self.is_opened = False  # whether its own script was read
        # All that it launches, directly or not.
        self.launched: list[Command] = []
        # What stands between its launcher's own lead and it: the launcher's words, then assignments.
        self.lead: list[Word] = []
        self.redirections: list[tuple[str, Word]] = []
        # The text that the line shows it will read: a here-document, or what is piped into it.
        self.input: Word | None = None
        # The command written before it, and the operator between the two.
        self.previous: Command | None = None
        self.operator = ";"
        # Whether it stands in a branch, a loop or a function, and so may not run.
        self.is_conditional = False

    @cached_property
    def arguments(self) -> Arguments:
        return Arguments(grammar_of(self.program, self.words[1:]), self.words[1:])

    @property
    def launchers(self) -> "list[Command]":
        """The nearest first."""
        return [self.launcher, *self.launcher.launchers] if self.launcher else []

    @property
    def preceding(self) -> "list[Command]":
        """All that its line has before it, its launchers included."""
        return [*takewhile(lambda each: each is not self, self.line.commands)]

    @property
    def names(self) -> set[str]:
        """Each program that it may be or run under. Behind a wrapper, any word may be one."""
        words = self.words if self.launcher else []
        return {self.program, *(each.program for each in self.launchers), *map(program_name, words)}

    @property
    def upstream(self) -> "Command | None":
        """The command whose output is piped into it."""
        return self.previous if self.operator == "|" else None

    @property
    def text(self) -> str:
        """A short spelling for messages, without passwords."""
        pieces = [word.split() for word in shown_words(self)]
        shown = [each[0] if len(each) == 1 else f"'{' '.join(each)}'" for each in pieces]
        if self.program == ":":
            shown = [f"{operator} {target}" for operator, target in self.redirections if "<" not in operator] or shown
        text = " ".join(shown)
        return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"

    def __repr__(self) -> str:
        return f"<{self.text} in {self.folder}>"


def shown_words(command: Command) -> tuple[str, ...]:
    """Its first words, masked, and without the values that SQL within them quotes."""
    from think_cycle.base.masking import mask, mask_arguments  # few lines are ever shown

    return mask_arguments([re.sub(r"'[^']+'", "'…'", mask(word[:1_000])) for word in command.words[:40]])
