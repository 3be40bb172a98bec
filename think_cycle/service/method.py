"""A project's own strategies and practices."""

from think_cycle.core.method import Method
from think_cycle.service.workspace import Workspace


def method_of(workspace: Workspace) -> Method:
    return Method()
