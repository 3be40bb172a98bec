"""The flags and environment variables of the servers that `serve --dialect` stands in for."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from think_cycle.service.workspace import Workspace
    from think_cycle.tools.toolset import Toolset


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(dialect=None)


def apply_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """Map them to our own options."""


def open_toolset(options: argparse.Namespace, workspace: "Workspace") -> "Toolset":
    from think_cycle.tools.native import NATIVE

    return NATIVE
