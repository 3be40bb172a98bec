"""think-cycle serve"""

import argparse
import gc
import logging
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from storage.protocol import StoreError
from think_cycle.cli import dialects
from think_cycle.errors import Refusal

if TYPE_CHECKING:
    from think_cycle.tools.toolset import Toolset


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="think-cycle serve", description="Run the MCP server on stdio.")
    parser.add_argument("--tools", metavar="A,B", help="offer only these tools")
    parser.add_argument("--project", metavar="DIR", help="the project (default: the git root, else this folder)")
    parser.add_argument("--ephemeral", action="store_true", help="keep everything in memory")
    # For the demo and evals: keep data in this folder and ignore the user's settings.
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    dialects.add_options(parser)
    return parser


def serve(arguments: list[str]) -> int:
    parser = build_parser()
    options = parser.parse_args(arguments)
    if options.project and not os.path.isdir(os.path.expanduser(options.project)):
        parser.error(f"--project: {options.project} is not a directory")
    logging.basicConfig(stream=sys.stderr, level=logging.WARNING, format="think-cycle: %(message)s")
    try:
        dialects.apply_options(parser, options)
        _run(parser, options)
    except (Refusal, StoreError) as error:
        print(f"think-cycle: {error}", file=sys.stderr)
        return 1
    return 0


def _run(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    # Imports make no garbage, and collecting during them costs a tenth of the start-up.
    gc.disable()
    from think_cycle.server.app import build_server
    from think_cycle.server.stdio import serve_stdio
    from think_cycle.service.upkeep import sweeping
    from think_cycle.service.workspace import open_workspace
    from think_cycle.settings import Settings
    from think_cycle.tools.toolset import Window

    workspace = open_workspace(options.project, options.ephemeral, options.scratch and Settings(options.scratch))
    toolset = _only(parser, dialects.open_toolset(options, workspace), options.tools)
    gc.freeze()
    gc.enable()
    try:
        with sweeping(workspace):
            serve_stdio(build_server(toolset, lambda _: workspace, Window()), workspace.on_exit.close)
    finally:
        workspace.on_exit.close()


def _only(parser: argparse.ArgumentParser, toolset: "Toolset", names: str | None) -> "Toolset":
    if names is None:
        return toolset
    wanted, offered = {name.strip() for name in names.split(",")} - {""}, [tool.name for tool in toolset.tools]
    if not wanted or wanted - set(offered):
        parser.error(f"--tools: no tool {', '.join(sorted(wanted - set(offered)))!r}; choose from {', '.join(offered)}")
    return replace(toolset, tools=[tool for tool in toolset.tools if tool.name in wanted])
