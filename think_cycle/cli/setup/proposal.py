"""A short first policy for a project."""

import json
from collections.abc import Iterator

from think_cycle.cli.setup.survey import ONLY_LOOKS, Survey


def proposed_policy(project: str) -> str:
    return "".join(f"{line}\n" for line in _lines(Survey(project)))


def _lines(survey: Survey) -> Iterator[str]:
    yield "# What think-cycle guards in this project. After a change, run `think-cycle trust`."
    yield 'packs = ["default"]  # hold destructive commands when something would be lost'
    yield "witness = true  # hold the agent to the test runs that it really made"
    for name, command in survey.test_commands().items():
        yield from ("", f'# The server runs this when an agent asks for it, or a rule has checks = ["{name}"].')
        yield from (f"[checks.{name}]", f"run = {_listed(command)}")
    for area in survey.areas():
        yield from ("", "[[rules]]", f'name = "{area.name}"', f"paths = {_listed(area.paths)}")
        if area.commands:
            yield f"commands = {_listed(area.commands)}"
        if looks := [f"{each[:-1]} {option}" for each in area.commands for option in ONLY_LOOKS.get(each, ())]:
            yield f"except = {_listed(looks)}"
        yield 'risk = "high"'
        # A suite that passes whatever these files hold would make an approval read as observed.
        yield "# No check is required: a test suite may never run these files. Name one that does: checks = [...]"
    yield from ("", "[verify]", "accept_people = true  # a person can pass CI with `think-cycle approve`")


def _listed(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)
