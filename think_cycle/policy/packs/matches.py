"""Which commands the packs call destructive, whatever is on disk. The hook's fast path uses it."""

import re
from itertools import product

from think_cycle.shell.command import Command
from think_cycle.shell.matching.calls import Call
from think_cycle.shell.words import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# "rules" lists the rules. "programs" has for each program a line for each pattern: its rule's place and its arguments.
# "dry_runs" has the patterns of all packs' dry runs.
Compiled = dict[str, "Any"]

# These may hand --help on to a script, or take it for a file's name, as the programs of macOS do.
# To another server's tool it is an argument like any other.
_MAY_IGNORE_HELP = ("pnpm", "yarn", "bun", "just", "rm", "unlink", "cp", "mv", "chmod", "chown", "chgrp", "mcp")
_MOST_UNKNOWN_OPTIONS = 20


class Match:
    def __init__(self, rule: "dict[str, Any]", command: Command, things: list[str]) -> None:
        self.rule: str = rule["name"]
        self.pack = self.rule.partition(".")[0]
        self.risk: str = "high" if command.remote else rule.get("risk", "low")
        self.command, self.is_broad = command, "broad" in rule
        self.does: str = rule["does"]
        self.safer: str = rule["safer"]
        # What its SQL or code destroys, by name.
        self.things = things
        # The option that would make it a dry run, if one is known.
        self.dry_run = ""

    def __repr__(self) -> str:
        return f"<{self.rule}: {self.command.text}>"


def matches(compiled: Compiled, commands: list[Command]) -> list[Match]:
    found = []
    for command in commands:
        patterns = compiled["programs"].get(command.program) if compiled else None
        if not patterns or _asks_for_help(command):
            continue
        numbered = (line.split() for line in patterns.split("\n"))
        for number in dict.fromkeys(number for number, *words in numbered if _is_called(words, command)):
            rule = compiled["rules"][int(number)]
            exceptions = (*rule.get("excepted", ()), *compiled["dry_runs"])
            if (match := _match(rule, command)) and not any(_excepts(each, command) for each in exceptions):
                match.dry_run = _dry_run(compiled, command)
                found.append(match)
    # A task's name says less than the command in its script.
    within = {(each.rule, task) for each in found for task in each.command.route}
    return [each for each in found if (each.rule, each.command) not in within]


def choices(word: str) -> list[str]:
    """What `{a,b}` within a word stands for."""
    before, _, rest = word.partition("{")
    inner, _, after = rest.partition("}")
    if "," not in inner:
        return [word]
    return [before + choice + ending for choice in inner.split(",") for ending in choices(after)]


def replaced_files(command: Command) -> list[Word]:
    """Those that its output replaces."""
    targets = [target for operator, target in command.redirections if operator in (">", ">|", "&>")]
    if command.program == "tee" and not command.arguments.has("-a", "--append"):
        targets += command.arguments.operands
    return targets


def _asks_for_help(command: Command) -> bool:
    arguments = command.arguments
    is_short = command.words[-1] == "-h" and arguments.dashes is None and not arguments.grammar.lists("-h")
    return command.program not in _MAY_IGNORE_HELP and (is_short or arguments.has("--help", "-help", "/?"))


def _dry_run(compiled: Compiled, command: Command) -> str:
    for program, *words, options in map(str.split, compiled["dry_runs"]):
        if command.program in choices(program) and _is_called(words, command):
            return choices(options)[0]
    return ""


def _is_called(words: list[str], command: Command) -> bool:
    if words[-1:] == ["<yes"]:
        return _may_be_told_yes(command) and _is_called(words[:-1], command)
    possible = []
    for word in words:
        # Most patterns fail on a plain word, which is cheap to see.
        left = [each for each in choices(word) if each[0] in "-/" or "*" in each or each in command.words]
        if not left:
            return False
        possible.append(left)
    return any(Call(command.arguments.grammar, list(each)).is_in(command) for each in product(*possible))


def _may_be_told_yes(command: Command) -> bool:
    if command.input is None:
        return any(operator == "<" and source != "/dev/null" for operator, source in command.redirections)
    return not command.input.is_known or "y" in command.input.lower()


def _excepts(pattern: str, command: Command) -> bool:
    first, *words = pattern.split()
    name, equals, value = first.partition("=")
    if equals:
        return command.environment.get(name) == value and _excepts(" ".join(words), command)
    if first != "*" and command.program not in choices(first):
        return False
    calls = (Call(command.arguments.grammar, list(each)) for each in product(*map(choices, words)))
    return any(call.is_all_of(command) for call in calls)


def _match(rule: "dict[str, Any]", command: Command) -> Match | None:
    if "writes" in rule and not _is_found(rule["writes"], [*replaced_files(command)]):
        return None
    if "operands" in rule and not _is_found(rule["operands"], _operand_lines(command)):
        return None
    if "sql" not in rule and "statements" not in rule:
        return Match(rule, command, [])
    from think_cycle.policy.packs import statements  # few lines need it

    if "sql" in rule:
        things = statements.destroyed_in_sql(command, rule["sql"])
    else:
        code = statements.statements_of(command)
        things = [name for each in rule["statements"] for text in code for name in re.findall(f"(?i){each}", text)]
    return Match(rule, command, things) if things else None


def _operand_lines(command: Command) -> list[str]:
    """The operands, or else the lines of input. The first few may be the values of unknown options."""
    operands: list[str] = [*command.arguments.operands]
    if command.program in ("rails", "rake"):  # these take a variable before them as they take one after
        operands += map("=".join, command.environment.items())
    lines = []
    for start in range(_MOST_UNKNOWN_OPTIONS):
        lines += command.input.splitlines() if command.input and not operands[start:] else [" ".join(operands[start:])]
        if start not in command.arguments.after_unknown:
            break
    return lines


def _is_found(expressions: list[str], texts: list[str]) -> bool:
    return any(re.search(expression, text.lower()) for text in texts for expression in expressions)
