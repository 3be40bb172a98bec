"""The stakes of a line: one table from each rule to the function that finds what its command would destroy."""

import hashlib
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from think_cycle.base.masking import mask, mask_shapes
from think_cycle.base.project import git_root
from think_cycle.base.text import short
from think_cycle.guard.stakes import earlier
from think_cycle.guard.stakes.elsewhere import containers, databases, infrastructure, production, publishing, servers
from think_cycle.guard.stakes.local import files, own_files
from think_cycle.guard.stakes.local import git_changes as changes
from think_cycle.guard.stakes.local import git_commits as commits
from think_cycle.guard.stakes.local.files_at_risk import MOST_ITEMS
from think_cycle.guard.stakes.local.git_pushes import pushed
from think_cycle.guard.stakes.local.repository import Repository
from think_cycle.guard.stakes.loss import UNKNOWN, Loss, Question, Unknown
from think_cycle.guard.stakes.ownership import Ownership
from think_cycle.guard.stakes.wording import described, every_target, in_brief, subject
from think_cycle.policy.packs.matches import Match
from think_cycle.policy.packs.statements import sql_in_files
from think_cycle.repo.git import GitError
from think_cycle.shell.command import Command, shown_words
from think_cycle.shell.grammars import SERVER_TOOL

SECONDS = 5
_MOST_STAKES = 20
_MOST_NAMES = 60

Finder = Callable[[Question], list[Loss]]


class Stake(NamedTuple):
    """What one command would destroy, that needs a cycle. Its texts are masked."""

    rule: str
    risk: str
    text: str
    safer: str
    # An answer that faces the loss mentions one of these.
    names: tuple[str, ...]
    # One for each thing lost and its version. The stakes have grown when there is a new one.
    items: tuple[str, ...]
    command: Command
    is_copied: bool = False
    losses: tuple[Loss, ...] = ()
    brief: str = ""
    targets: tuple[str, ...] = ()

    def stored(self) -> dict[str, Any]:
        """What the journal and a cycle keep of it."""
        return {name: getattr(self, name) for name in ("rule", "risk", "text", "names", "items", "brief", "targets")}


class Assessment(NamedTuple):
    stakes: list[Stake]
    spared: list[Loss]  # these need no cycle, provided that the copy is really made


def _in_git(find: Callable[[Question, Repository], list[Loss]]) -> Finder:
    def found(question: Question) -> list[Loss]:
        folder, is_local = os.path.realpath(question.folder), question.match.risk == "low"
        if question.arguments.has("--git-dir") or "GIT_DIR" in question.command.environment:
            raise Unknown("it names the repository apart from its files")
        root = git_root(folder) if os.path.isdir(folder) else None
        if root is None and not is_local:
            raise Unknown("its repository is not there yet")
        if root is None or (is_local and question.ownership.is_scratch_repository(root, question.start)):
            return []
        return find(question, Repository(question, root, folder))

    return found


def _in_migrations(question: Question) -> list[Loss]:
    from think_cycle.guard.stakes.migrations.finding import applied  # few lines need its readers

    return applied(question)


def _in_later_migrations(question: Question) -> list[Loss]:
    from think_cycle.guard.stakes.migrations.going_back import undone  # few lines name a version

    return undone(question)


# By rule, or else by pack.
FINDERS: dict[str, Finder] = {
    "own": own_files.removed,
    "own.stash": _in_git(own_files.stashed),
    "git": _in_git(changes.checked_out),
    "git.reset-hard": _in_git(changes.reset),
    "git.abort": _in_git(changes.aborted),
    "git.clean": _in_git(changes.cleaned),
    "git.worktree-remove": _in_git(changes.other_tree),
    "git.worktree-remove-ignored": _in_git(changes.other_tree),
    "git.branch-delete": _in_git(commits.deleted),
    "git.branch-overwrite": _in_git(commits.overwritten),
    "git.branch-rename": _in_git(commits.overwritten),
    "git.stash-drop": _in_git(commits.stashed),
    "git.expire": _in_git(commits.expired),
    "git.rewrite-history": _in_git(commits.rewritten),
    "git.push-force": _in_git(pushed),
    "git.push-delete": _in_git(pushed),
    "files": files.on_this_machine,
    "files.remove-tree": files.removed,
    "files.remove-many": files.removed,
    "files.remove-data": files.removed,
    "files.remove-uncopied": files.removed_uncopied,
    "files.replace-data": files.replaced,
    "files.write-data": files.written,
    "files.remove-in-code": files.removed_in_code,
    "files.find-delete": files.found,
    "files.erase": files.erased,
    "files.overwrite": files.erased,
    "files.empty": files.emptied,
    "files.write-system": files.emptied,
    "files.sync-delete": files.synced,
    "databases": databases.changed,
    "databases.shadow": databases.shadowed,
    "databases.to-version": _in_later_migrations,
    "databases.migration": _in_migrations,
    "databases.production-tests": production.tested,
    "databases.production-seed": production.seeded,
    "containers": containers.in_engine,
    "containers.kubernetes-delete": containers.in_cluster,
    "containers.kubernetes-stop": containers.in_cluster,
    "containers.release-delete": containers.in_cluster,
    "infrastructure": infrastructure.in_account,
    "infrastructure.terraform-destroy": infrastructure.in_workspace,
    "infrastructure.terraform-unreviewed": infrastructure.in_workspace,
    "infrastructure.terraform-saved-destroy": infrastructure.in_saved_plan,
    "infrastructure.terraform-state": infrastructure.in_workspace,
    "publishing": publishing.in_registry,
}


def assess(matches: list[Match], commands: list[Command], ownership: Ownership, data_folder: str = "") -> Assessment:
    """What cannot be known in a few seconds is at stake."""
    deadline = time.monotonic() + SECONDS
    places = {command: place for place, command in enumerate(commands)}
    stakes, spared = found = Assessment([], [])
    told: set[tuple[Command, str]] = set()
    for number, match in enumerate(matches):
        if len(stakes) == _MOST_STAKES:
            risk = "high" if any(each.risk == "high" for each in matches[number:]) else "low"
            text = f"{len(matches) - number:,} more commands were not looked into."
            names, items = stakes[0].names, _items([text])
            stakes.append(Stake(match.rule, risk, text, "split the line", names, items, match.command))
            break
        launchers = match.command.launchers
        before = [command for command in commands[: places[match.command]] if command not in launchers]
        question = Question(match, before, deadline, ownership, data_folder)
        # Two rules may find the same loss in one command.
        losses = [loss for loss in _losses(question) if (match.command, loss.item) not in told]
        told.update((match.command, loss.item) for loss in losses)
        at_stake: list[Loss] = []
        for loss in losses:
            (spared if _is_spared(question, loss) else at_stake).append(loss)
        if at_stake:
            stakes.append(_stake(match, at_stake))
    return found


def _is_spared(question: Question, loss: Loss) -> bool:
    # A project's scripts clear away what the project makes, whoever ran the build.
    is_routine = bool(question.command.route) and question.match.pack == "files"
    return loss.is_copied and (is_routine or loss.is_own or not loss.is_known or earlier.may_be_saved(question, loss))


def _losses(question: Question) -> list[Loss]:
    match, command, is_in_tree = question.match, question.command, False
    try:
        question.check_time()
        find = servers.called if command.program == SERVER_TOOL else FINDERS.get(match.rule, FINDERS[match.pack])
        losses = find(question)
        if any(loss.path.endswith(".json") for loss in losses):
            is_clean = match.rule == "git.clean"
            losses = own_files.in_hooks(losses, question, "leave that file out with -e PATH" if is_clean else "")
        is_on_disk = match.pack == "databases" or (match.pack in ("git", "files") and match.risk == "low")
        if is_on_disk and not (losses or match.is_broad) and (unsettling := earlier.what_unsettles(question)):
            raise Unknown(f"an earlier {unsettling} may put other work in its way", is_in_tree=True)
        return question.ownership.marked(losses)
    except Unknown as error:
        why, is_in_tree = str(error), error.is_in_tree
    except GitError as error:
        why = str(error)
    except OSError as error:
        why = f"{short(os.fsdecode(error.filename or 'a file'))} cannot be read ({error.strerror})"
    except RecursionError:
        why = "it is nested too deeply"
    # A script whose paths cannot be worked out is like one that cannot be read: the copy is relied on.
    if match.is_broad or (command.route and match.risk == "low" and match.pack in ("files", "git", "own")):
        return []
    safer = match.safer if command.remote else f"spell out what it acts on, in a line by itself; or {match.safer}"
    is_copied = is_in_tree and bool(question.ownership.copies)
    return [Loss(UNKNOWN, command.text, place=why, is_copied=is_copied, safer=safer)]


def _stake(match: Match, losses: list[Loss]) -> Stake:
    command = match.command
    text, named = described(losses, match.does)
    operands = [word.strip("${}/") for word in shown_words(command)[1:] if word[:1] != "-"]
    # The block must be one that words can clear, so signs alone are no name.
    sources = (list(map(mask, named[:_MOST_NAMES])), [*operands, *command.remote.split()[1:]], [match.pack])
    usable = ([name for name in each if any(map(str.isalnum, name)) and "***" not in name] for each in sources)
    # The same line in another folder is another loss, even where nothing on disk tells them apart.
    things = [loss.item for loss in losses]
    return Stake(
        rule=match.rule,
        risk=next((loss.risk for loss in losses if loss.risk), match.risk),
        text=mask(f"{subject(command)} {text}") + ".",
        safer=mask("; ".join(dict.fromkeys(loss.safer or match.safer for loss in losses))),
        names=tuple(dict.fromkeys(filter(None, map(short, next(filter(None, usable)))))),
        items=(_digest(str(command.folder)), *_items(things), *_scripts_read(match)),
        command=command,
        is_copied=all(loss.is_copied for loss in losses),
        losses=tuple(losses),
        # What is published is not lost: only the way back is.
        brief="" if match.pack == "publishing" else mask(in_brief(losses)),
        targets=tuple(map(mask, every_target(losses, text))),
    )


def _scripts_read(match: Match) -> list[str]:
    """An item for all that the command's scripts and SQL files would do, so that any change in that is a new stake."""
    command = match.command
    run = [each for each in command.line.commands if command.route and each.route[:1] == command.route[:1]]
    texts = [repr((each.words, each.input, sorted(each.environment.items()))) for each in run]
    texts += sql_in_files(command) if match.pack == "databases" else []
    return [_digest(mask_shapes("\n".join(texts)))] if any(texts) else []


def _items(things: list[str]) -> tuple[str, ...]:
    """Past the limit, several share an item, so that losing less also looks like losing something new."""
    digests = sorted({_digest(thing) for thing in things})
    if len(digests) <= MOST_ITEMS:
        return tuple(digests)
    groups: dict[str, list[str]] = {}
    for digest in digests:
        groups.setdefault(digest[:2], []).append(digest)
    return tuple(_digest("".join(group)) for group in groups.values())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
