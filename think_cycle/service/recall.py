from typing import Any

from think_cycle.service.workspace import Workspace


def offers(workspace: Workspace, goal: str) -> list[dict[str, Any]]:
    return []
