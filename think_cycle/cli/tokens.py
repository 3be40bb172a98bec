"""think-cycle token"""

import contextlib
import json

import click

from think_cycle.service import tokens
from think_cycle.service.workspace import open_workspace


@click.group("token")
def token_command() -> None:
    """Manage the tokens that `serve --http` accepts."""


@token_command.command("add")
@click.argument("owner")
def add(owner: str) -> None:
    """Print a new token for OWNER. Only its hash is kept, so save it now.

    Everyone whose token has the same owner shares sessions and insights.
    """
    with contextlib.closing(open_workspace()) as workspace:
        click.echo(tokens.add(workspace, owner))


@token_command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
def list_tokens(as_json: bool) -> None:
    """List the active tokens by id."""
    with contextlib.closing(open_workspace()) as workspace:
        active = tokens.active(workspace)
    if as_json:
        rows = [{"id": token.id, "owner": token.owner, "createdAt": token.created_at} for token in active]
        click.echo(json.dumps(rows, ensure_ascii=False, indent=2))
    elif active:
        click.echo(f"{'ID':12}  {'CREATED (UTC)':16}  OWNER")
        for token in active:
            click.echo(f"{token.id}  {token.created_at[:16].replace('T', ' ')}  {token.owner}")
    else:
        click.echo("There are no tokens. Add one with: think-cycle token add OWNER")


@token_command.command("revoke")
@click.argument("which", metavar="ID|TOKEN|OWNER")
def revoke(which: str) -> None:
    """Revoke one token, or all of an owner's. The owner's sessions stay."""
    with contextlib.closing(open_workspace()) as workspace:
        for token in tokens.revoke(workspace, which):
            click.echo(f"Revoked token {token.id} of {token.owner}.")
