"""Turning a policy or the settings into the plain data of guards.py, once for each state of their files."""

import contextlib
import json
import os
import re
from typing import Any

from think_cycle.errors import Refusal
from think_cycle.guard import places
from think_cycle.settings import load_settings

Kept = dict[str, Any]

_QUOTED = r""""([^"\n]*)"|'([^'\n]*)'"""
_COMMANDS = re.compile(rf"^[ \t]*commands?\s*=\s*(\[(?:{_QUOTED}|#.*|[\s,])*|{_QUOTED})", re.MULTILINE | re.IGNORECASE)


def compile_and_keep(folder: str, last_known: Kept, path: str, key: str) -> Kept:
    """What is broken still guards what it did before."""
    return _keep(path, last_known | (_policy(folder, last_known) if folder else _settings()) | {"key": key})


def compile_packs(names: list[str], path: str, key: str) -> Kept:
    from think_cycle.guard.policy.packs.loading import compiled

    return _keep(path, compiled(names) | {"key": key})


def _keep(path: str, kept: Kept) -> Kept:
    with contextlib.suppress(OSError):
        places.replace(path, json.dumps(kept))
    return kept


def _settings() -> Kept:
    try:
        settings = load_settings()
    except Refusal as error:
        return {"fault": str(error)}
    return {"packs": settings.packs, "witness": settings.witness, "fault": ""}


def _policy(folder: str, last_known: Kept) -> Kept:
    from think_cycle.guard.policy.loading import BrokenPolicy, parse_policy, read_policy_bytes
    from think_cycle.guard.policy.trust import trusted_only
    from think_cycle.guard.shell.matching import Patterns
    from think_cycle.guard.worktree.watch import watch_for

    policies, faults, rules = [], [], []
    try:
        policies.append(trusted_only(folder).trusted)
    except BrokenPolicy as error:
        faults.append(str(error))
    try:
        written = read_policy_bytes(folder)
        policies.append(None if written is None else parse_policy(written))
    except BrokenPolicy as error:
        faults.append(str(error))
        rules.append(["of the broken policy", _seeming_commands(folder), []])
    sound = [policy for policy in policies if policy]
    rules += [[rule.name, rule.commands, rule.excepted] for policy in sound for rule in policy.rules]
    paths = [pattern for policy in sound for rule in policy.rules for pattern in rule.paths]
    earlier: Kept = last_known if faults else {}
    rules = list({json.dumps(rule): rule for rule in (*rules, *earlier.get("rules", ())) if rule[1]}.values())
    has_file = os.path.lexists(os.path.join(folder, places.POLICY_FILE))
    return {
        "rules": rules,
        "programs": Patterns([pattern for _, patterns, _ in rules for pattern in patterns]).programs,
        "watch": watch_for((*paths, *(earlier["watch"]["patterns"] if earlier else ()))).compiled,
        "packs": sorted({*earlier.get("packs", ()), *(name for policy in sound for name in policy.packs)}),
        "confirm": sorted({*earlier.get("confirm", ()), *(name for policy in sound for name in policy.confirm)}),
        "witness": earlier.get("witness") or any(policy.witness for policy in sound),
        "fault": "; ".join(faults),
        "blind": bool(faults) and not has_file and ("key" not in last_known or last_known["blind"]),
    }


def _seeming_commands(folder: str) -> list[str]:
    text = places.read(os.path.join(folder, places.POLICY_FILE))
    readable = text.encode("latin-1").replace(b"\0", b"").decode(errors="replace")
    named = ["".join(each) for found in _COMMANDS.finditer(readable) for each in re.findall(_QUOTED, found[1])]
    return list(filter(str.strip, named))
