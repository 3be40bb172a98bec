"""Apart from the actions that apply them, so that the hook can read a policy's rules without loading the scorer."""

from dataclasses import dataclass

from scoring.model import Risk
from think_cycle.core.events import Texts


@dataclass(frozen=True)
class Demands:
    """What the caller or a policy asks of a cycle."""

    risk: Risk = "low"
    depth: tuple[tuple[Risk, int], ...] = ()
    constraints: Texts = ()
    files: Texts = ()
    commands: Texts = ()
    rules: Texts = ()
    checks: Texts = ()
    dropped_checks: Texts = ()  # taken out of the policy by the user, so they could never be run
    seals: Texts = ()
    review: bool = False
