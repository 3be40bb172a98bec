import json
import os
import venv
from pathlib import Path

import pytest

from tests.support.guarded import POLICY, Project
from think_cycle.base.installation import own_command
from think_cycle.cli.setup.proposal import proposed_policy
from think_cycle.hosts.table import HOOK_HOSTS, host_named, read_event
from think_cycle.policy.loading import parse_policy

BIN = os.path.dirname(own_command())


@pytest.fixture
def project(user):
    """Without a policy."""
    project = Project(user, trusted=False)
    (project.path / ".think-cycle.toml").unlink()
    project.commit()
    user.settings["PATH"] = os.pathsep.join([BIN, os.defpath])
    return project


def files(user):
    kept = [path for path in user.home.rglob("*") if path.is_file() and not {".cache", "data"} & set(path.parts)]
    return {path: path.read_bytes() for path in kept if ".git" not in path.parts or path.name == "exclude"}


def succeeds(user, *arguments, **options):
    done = user.run(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def worries(user, **variables):
    rows = json.loads(user.run("doctor", "--json", **variables).stdout)
    return {row["subject"]: row["detail"] for row in rows if row["status"] != "ok" and row["subject"] in HOOK_HOSTS}


def test_it_previews_asks_repeats_and_is_removed_with_nothing_personal_in_git(user, project):
    before = files(user)
    assert "migrations/**" in succeeds(user, "setup", *HOOK_HOSTS, "--dry-run")
    assert user.run("setup", *HOOK_HOSTS, stdin="n\n").returncode == 1 and files(user) == before

    said = succeeds(user, "setup", *HOOK_HOSTS, stdin="y\n")
    assert all(said.count(f"{host:14} has the {part}") for host in HOOK_HOSTS for part in ("server", "hooks"))
    assert "witnessed" not in said and "migrations (files only, no check required)" in said.splitlines()[-1]
    assert project.git("status", "--short", "--untracked-files=all") == "?? .think-cycle.toml"
    installed = files(user)
    succeeds(user, "setup")  # finds the hosts, and has nothing to ask
    assert files(user) == installed

    succeeds(user, "setup", "--remove")
    succeeds(user, "trust", "--forget")
    (project.path / ".think-cycle.toml").unlink()
    assert files(user) == before


def test_shared_entries_are_portable_and_a_teammate_adds_none(user, project):
    succeeds(user, "setup", *HOOK_HOSTS, "--yes")
    succeeds(user, "setup", *HOOK_HOSTS, "--yes", "--scope", "shared")
    project.commit()
    assert {".mcp.json", ".codex/hooks.json", ".gemini/settings.json"} <= set(project.git("ls-files").splitlines())
    shared = files(user)
    assert not [path for path, data in shared.items() if BIN.encode() in data]
    assert not [
        name for name in project.git("ls-files").splitlines() if str(user.home) in (project.path / name).read_text()
    ]
    succeeds(user, "setup", *HOOK_HOSTS, "--yes")
    assert "--scope shared --remove" in succeeds(user, "setup", "--remove") and files(user) == shared


def test_a_teams_settings_file_is_left_alone_and_the_users_own_is_borrowed(user, project):
    project.write(".gemini/settings.json", '{"ui": {}} // ours')
    project.commit()
    own = user.home / ".gemini/settings.json"
    assert str(own) in succeeds(user, "setup", "gemini", "--yes") and "AfterAgent" in own.read_text()
    assert project.git("status", "--short") == "?? .think-cycle.toml"
    succeeds(user, "setup", "--remove")
    assert not own.exists()


def test_copilot_gets_its_server_where_it_will_read_it(user, project):
    project.write(".mcp.json", '{"mcpServers": {"other": {"command": "other"}}}')
    (user.home / ".cursor").mkdir()
    (user.home / ".cursor/mcp.json").write_text("{")
    user.run("install", "copilot")
    assert "in place of .github/mcp.json" in worries(user)["copilot"]
    succeeds(user, "setup", "copilot", "--yes")
    assert "think-cycle" in (user.home / ".copilot/mcp-config.json").read_text()
    assert "cannot parse" in succeeds(user, "doctor")  # a warning, since that host is not used here


THEIR_ENTRY = '{"command": "/opt/think-cycle", "args": ["serve", "--dialect", "worklog"], "env": {"A": "hunter2"}}'
THEIR_FILES = [
    {
        ".gemini/settings.json": f'{{\n  "mcpServers": {{"think-cycle": {THEIR_ENTRY}}}\n}}',
        ".codex/config.toml": '[mcp_servers.think-cycle]\ncommand = "uvx" # mine\nargs = ["think-cycle", "serve"]\n',
        ".cursor/mcp.json": '{"mcpServers": {"think-cycle": {"command": "/opt/think-cycle", "args": ["serve"]}}}',
        ".claude/settings.local.json": "{}\r\n",
    },
    {
        ".gemini/settings.json": "{}",
        ".codex/config.toml": "",
        ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": []}}',
        ".cursor/mcp.json": '{"mcpServers": {}}',
    },
]


@pytest.mark.parametrize("scope", ["personal", "shared"])
@pytest.mark.parametrize("theirs", THEIR_FILES, ids=["entries", "empty"])
def test_removal_gives_back_what_the_user_had(user, project, theirs, scope):
    def state():
        """The space inside an emptied list or table may differ."""
        texts = {name: (project.path / name).read_bytes() for name in theirs}
        texts |= {name: json.loads(text) for name, text in texts.items() if name.startswith(".cursor")}
        return texts, project.git("status", "--short", "--ignored", "-uall", ":!.think-cycle.toml")

    for name, text in theirs.items():
        project.write(name, text)
    before = state()
    assert "originals" not in succeeds(user, "setup", *HOOK_HOSTS, "--scope", scope, "--dry-run")
    for _ in range(2):
        succeeds(user, "setup", *HOOK_HOSTS, "--scope", scope, "--yes")
    assert state() != before
    assert "still has" not in succeeds(user, "setup", "--scope", scope, "--remove") and state() == before


def test_removal_leaves_an_entry_that_setup_never_touched(user, project):
    project.write(".gemini/settings.json", THEIR_FILES[0][".gemini/settings.json"])
    before = files(user)
    assert "your own entry" in succeeds(user, "setup", "--remove") and files(user) == before


def test_init_and_install_write_what_setup_does(user, project):
    succeeds(user, "setup", "codex", "--yes")
    names = (".think-cycle.toml", ".codex/hooks.json", ".codex/config.toml")
    whole = [(project.path / name).read_text() for name in names]
    succeeds(user, "setup", "--remove")
    (project.path / ".think-cycle.toml").unlink()
    for half in (["init"], ["install", "codex"], ["install", "codex", "--hooks"]):
        succeeds(user, *half)
    assert [(project.path / name).read_text() for name in names] == whole
    succeeds(user, "install", "codex", "--remove")
    assert not list((project.path / ".codex").iterdir())


def test_worktrees_share_claude_codes_entry_and_gits_list_of_hidden_files(user, project):
    project.git("worktree", "add", other := str(user.home / "other"))
    for folder in (project.path, other):
        succeeds(user, "setup", "claude-code", "codex", "--yes", cwd=folder)
    assert list(json.loads((user.home / ".claude.json").read_text())["projects"]) == [str(project.path)]
    succeeds(user, "setup", "codex", "--remove", cwd=other)
    assert project.git("status", "--short") == "?? .think-cycle.toml"


def test_the_user_scope_guards_every_project_and_writes_in_none(user, project):
    (config := user.home / ".config/think-cycle/config.toml").parent.mkdir(parents=True)
    config.write_text('packs = ["default"] # mine\n')
    (user.home / ".claude.json").write_text('{\n  "projects": {}\n}\n')
    before = files(user)
    assert "every project" in succeeds(user, "setup", "claude-code", "codex", "--scope", "user", "--yes")
    assert config.read_bytes() == before[config]
    assert not project.git("status", "--short", "--ignored")
    succeeds(user, "setup", "--scope", "user", "--remove")
    assert files(user) == before


def test_a_policy_is_kept_and_a_plugin_is_not_doubled(user, project):
    project.write(".think-cycle.toml", POLICY)
    (user.home / ".claude").mkdir()
    (user.home / ".claude/settings.json").write_text('{"enabledPlugins": {"think-cycle@think-cycle": true}}')
    said = succeeds(user, "setup", "--yes")
    assert "Trusted." in said and "has the plugin" in said and "(all packs)" in said
    assert (project.path / ".think-cycle.toml").read_text() == POLICY and not (project.path / ".claude").exists()


def test_install_warns_of_a_shared_path_and_doctor_of_what_it_lacks(user, project):
    project.write(".think-cycle.toml", POLICY)
    project.trust()
    warnings = [user.run("install", host, "--hooks").stderr for host in ("claude-code", "gemini")]
    assert all("git would share" in warning for warning in warnings) and worries(user) == {}

    succeeds(user, "setup", "claude-code", "gemini", "--yes")
    (only,) = worries(user, PGPASSWORD="hunter2").items()
    assert only[0] == "gemini" and "keeps PGPASSWORD" in only[1]
    succeeds(user, "setup", "gemini", "--yes", PGPASSWORD="hunter2")
    assert worries(user, PGPASSWORD="hunter2") == {} and not any(b"hunter2" in data for data in files(user).values())


def test_hooks_with_the_old_narrow_matchers_are_noticed_and_renewed(user, project, monkeypatch):
    def old_hosts():
        return {host for host in HOOK_HOSTS if read_event(host, {"cwd": str(project.path)}).has_old_hooks}

    monkeypatch.setattr(os, "environ", {"HOME": str(user.home)})
    for host, content in json.loads(Path(__file__).with_name("old_hooks.json").read_text()).items():
        project.write(host_named(host).hooks_file, json.dumps(content))
    assert old_hosts() == set(HOOK_HOSTS)
    monkeypatch.undo()
    rows = json.loads(user.run("doctor", "--json").stdout)
    assert {row["subject"] for row in rows if "has old hooks" in row["detail"]} == set(HOOK_HOSTS)

    succeeds(user, "setup", *HOOK_HOSTS, "--scope", "shared", "--yes")
    assert worries(user) == {}
    monkeypatch.setattr(os, "environ", {"HOME": str(user.home)})
    assert not old_hosts()
    for host in map(host_named, HOOK_HOSTS):
        wanted = {event: [host.hook_entry(event, f"think-cycle-hook {host.name}")] for event in host.events}
        assert json.loads((project.path / host.hooks_file).read_text())["hooks"] == wanted


@pytest.mark.parametrize(
    ("present", "checks", "rules"),
    [
        ({"README.md": ""}, [], {}),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, ["uv run pytest -q"], {}),
        ({"tests/test_a.py": "import unittest"}, ["python3 -m unittest discover tests"], {}),
        ({"package.json": '\ufeff{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}, ["pnpm test"], {}),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}', "Makefile": "test: a"}, ["make test"], {}),
        ({"package.json": "[", "go.mod": "", "Cargo.toml": ""}, ["go test -v ./...", "cargo test"], {}),
        (
            {"manage.py": "import django", **{f"{app}/migrations/1.py": "" for app in "abcde"}},
            ["python3 manage.py test"],
            {"migrations": ["**/migrations/**"]},
        ),
        (
            dict.fromkeys(
                ["[é] x/db/migrate/1.rb", "node_modules/a/migrations/1.js", "tests/migrations/1", "k8s/a", "a.tf"], ""
            ),
            [],
            {"migrations": ["?é? x/db/migrate/**"], "infrastructure": ["*.tf", "*.tfvars", "k8s/**"]},
        ),
    ],
)
def test_the_proposed_policy_fits_the_project_and_requires_no_suite_for_files_it_may_never_run(
    tmp_path, present, checks, rules
):
    for name, text in present.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    policy = parse_policy(proposed_policy(str(tmp_path)).encode())
    assert [" ".join(check.run) for check in policy.checks.values()] == checks
    assert {rule.name: rule.paths for rule in policy.rules if not rule.checks} == rules
    assert policy.packs and policy.witness and not policy.idle_values()


FLASK = {
    "migrations/env.py": "import alembic, flask",
    "migrations/alembic.ini": "",
}


@pytest.mark.parametrize(
    ("present", "held", "passed"),
    [
        (
            FLASK | {"Makefile": "migrate:\n\tflask db migrate\nupgrade: deps\n\t@flask -A shop db upgrade\n"},
            [
                "flask db upgrade",
                "venv/bin/flask --app shop db upgrade head",
                "python -m flask db upgrade",
                "make upgrade",
            ],
            ["flask db migrate -m a", "make migrate", "python manage.py migrate"],
        ),
        (
            {
                "prisma/schema.prisma": "",
                "pnpm-lock.yaml": "",
                "package.json": '{"scripts": {"db:deploy": "prisma migrate deploy", "db:gen": "prisma generate"}}',
            },
            ["npx prisma migrate deploy", "pnpm run db:deploy", "pnpm db:deploy"],
            ["pnpm db:gen"],
        ),
        (
            {"manage.py": "import django", "shop/migrations/1.py": ""},
            ["python manage.py migrate shop", "django-admin migrate", "python -m django migrate"],
            ["python manage.py migrate --plan", "./manage.py migrate shop --check", "django-admin migrate --plan"],
        ),
        (
            {"package.json": '{"scripts": {"migrate": "node up.js", "migrate:new": "node new.js"}}'},
            ["npm run migrate"],
            ["npm run migrate:new"],
        ),
    ],
)
def test_the_proposed_policy_guards_the_commands_that_the_project_uses(user, project, present, held, passed):
    for name, text in present.items():
        project.write(name, text)
    succeeds(user, "init")
    rows = json.loads(user.run("explain", "--json", *held, *passed).stdout)
    assert [row["command"] for row in rows if row["held"]] == held


def test_the_proposed_check_names_no_environment_and_runs_in_the_projects_own(user, project):
    project.write("test_where.py", "import sys, unittest\nprint('in', sys.prefix)")
    project.write(".gitignore", "*venv/")
    venv.create(project.path / "venv")
    succeeds(user, "init")
    policy = (project.path / ".think-cycle.toml").read_text()
    assert "venv" not in policy

    project.write(".think-cycle.toml", policy.replace('risk = "high"', 'checks = ["tests"]'))
    project.commit()
    project.write("migrations/1.sql", "SELECT 1;")
    (project.path / "venv").rename(project.path / ".venv")
    assert f"in {project.path / '.venv'}" in user.run("verify", "--base", "HEAD", "--run-checks").stdout
