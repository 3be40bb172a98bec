"""What a line needs before it may run, and how that falls short."""

from think_cycle.guard.shell.command import Command

NO_APPROVAL = "this conversation has no approval that names this very line"


class Want:
    """An approval in one tree under these rules of its policy or, with `losses`, one that faced those."""

    def __init__(
        self, tree: str, rules: list[str], commands: list[Command], losses: frozenset[str] = frozenset()
    ) -> None:
        self.tree, self.rules, self.losses = tree, rules, losses
        self.commands = commands  # those of the line that are guarded


class Denial:
    def __init__(
        self, want: Want, why: str, renewable: str = "", open_cycle: str = "", is_named: bool = False, part: str = ""
    ) -> None:
        self.want, self.why = want, why
        self.part = part  # of the line, which is approved if it is run alone
        self.renewable = renewable  # a cycle whose approval of the line has lapsed
        self.open_cycle, self.is_named = open_cycle, is_named  # one in that tree, and whether it names the line
