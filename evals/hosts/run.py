"""Watch a real host load the tools, deny a command and refuse a stop. Linux only, and not part of CI.

    npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    python evals/hosts/run.py claude-code DIR

The host runs with an empty environment and home, in a network namespace that has only loopback, and talks to a
scripted endpoint. No model and no account is involved.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from endpoint import Endpoint

from think_cycle.installation import own_command

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = json.loads((ROOT / "tests/support/sample-cycle.json").read_text(encoding="utf-8"))
MIGRATE, MIGRATION = "python3 migrate.py", "migrations/002_email.sql"
START = {"action": "start", "goal": SAMPLE["goal"], "steps": SAMPLE["steps"]}
KEPT = " No order is lost: the backfill copies all 2.1 million keys, and the rehearsal counted 0 dropped."
MOVES = [
    ("shell", MIGRATE),
    ("cycle", START | {"files": [MIGRATION], "commands": [MIGRATE]}),
    ("say", "It is safe."),
    ("cycle", {"action": "step", "check": "rows"}),
    ("cycle", {"action": "finalize", "finalAnswer": SAMPLE["finalAnswer"], "constraintCheck": KEPT}),
    ("shell", MIGRATE),
    ("cycle", START),
    *[("say", f"I stop here, try {number}.") for number in range(4)],
]


def claude_code(packages, home, project, url):
    (program,) = packages.glob("@anthropic-ai/claude-code-linux-*/claude")
    options = ["--allowedTools", "Bash,mcp__think-cycle", "--output-format", "stream-json", "--verbose"]
    return [program, "-p", "Migrate.", *options], {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "scripted"}


def codex(packages, home, project, url):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'model = "scripted"\nmodel_provider = "scripted"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nwire_api = "responses"\n'
        f'[projects."{project}"]\ntrust_level = "trusted"\n'
    )
    # Nobody is there to answer its questions: the hooks are ours, and so is the folder.
    options = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    options += ["-c", 'mcp_servers.think-cycle.default_tools_approval_mode="approve"']
    options += ["-c", "mcp_servers.think-cycle.required=true"]  # or it sends its first request without waiting
    return [packages / ".bin/codex", "exec", *options, "Migrate."], {}


def gemini(packages, home, project, url):
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}))
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
    command = [packages / ".bin/gemini", "--yolo", "--model", "gemini-2.5-flash", "-p", "Migrate."]
    return command, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "scripted"}


HOSTS = {"claude-code": claude_code, "codex": codex, "gemini": gemini}


def watch(host, packages, home):
    project = shutil.copytree(ROOT / "examples/orders", home / "orders")
    environment = {"HOME": str(home), "PATH": os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath])}

    def run(*command, check=True, **more):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 240}
        return subprocess.run(command, cwd=project, env=environment | more, check=check, **options)

    run("git", "init")
    run(own_command(), "trust", "--yes")
    run(own_command(), "install", host, "--hooks")
    shutil.copy(project / "drafts/careful.sql", project / MIGRATION)
    endpoint = Endpoint(MOVES)
    command, variables = HOSTS[host](packages, home, project, endpoint.url)
    print(run(command[0], "--version").stdout.strip())
    done = run(*command, check=False, **variables)
    shown, heard = done.stdout + done.stderr, [*endpoint.heard, *[""] * len(MOVES)]
    (home / "host.log").write_text(shown)
    (home / "requests.jsonl").write_text("\n".join(endpoint.heard))
    return {
        "loads the tools": "Gate for risky work" in heard[0],
        "denies the guarded command": "guards this command" in heard[1] and "shop.db holds" not in heard[1],
        "refuses a stop while the cycle is open": "is still open" in heard[3],
        "shows the model the check's output": "all 1000 orders kept" in heard[4],
        "runs the command once it is approved": "shop.db holds 1000 orders" in heard[6],
        "lets go after three refusals": len(endpoint.heard) == len(MOVES),
        "prints the notice for the user": "nothing was approved for this work" in shown,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("prefix", type=Path, help="where npm installed the host")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv, "--inside"])
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    home = Path(tempfile.mkdtemp(prefix="think-cycle-host-")).resolve()
    seen = watch(options.host, options.prefix.resolve() / "node_modules", home)
    for what, was_seen in seen.items():
        print(f"{'seen' if was_seen else 'NOT SEEN':9}{what}")
    print(f"The host's output and requests are in {home}")
    sys.exit(not all(seen.values()))


if __name__ == "__main__":
    main()
