"""Empty databases on the test server, and a cluster of one's own for tests that stop it."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

VARIABLE = "THINK_CYCLE_TEST_DATABASE_URL"


def require_server():
    if not os.environ.get(VARIABLE):
        pytest.skip(f"needs PostgreSQL: run `.ci/postgres.sh pytest`, or set {VARIABLE}")
    pytest.importorskip("psycopg_pool", reason="needs the postgres extra")
    return os.environ[VARIABLE]


def connect(url):
    import psycopg

    return psycopg.connect(url, autocommit=True)


def execute(url, query, values=None):
    with connect(url) as connection:
        cursor = connection.execute(query, values)
        return cursor.fetchall() if cursor.description else None


@contextlib.contextmanager
def empty_database():
    """A URL under which there are no tables. It is a schema, which is far quicker to make than a database."""
    server, name = require_server(), f"test_{secrets.token_hex(6)}"
    execute(server, f"CREATE SCHEMA {name}")
    try:
        yield f"{server}{'&' if '?' in server else '?'}application_name={name}&options=-csearch_path%3D{name}"
    finally:
        execute(server, f"DROP SCHEMA {name} CASCADE")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Cluster:
    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="think-cycle-postgres."))
        self._port, self.password = free_port(), secrets.token_hex(12)
        self.url = f"postgresql://tests:{self.password}@127.0.0.1:{self._port}/postgres"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        (self._folder / "password").write_text(self.password)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        self._run(
            "initdb", "-U", "tests", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
        )
        self.start()
        return self

    def __exit__(self, *_):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-w", "-o", f"-h 127.0.0.1 -p {self._port} -k ''")

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True, timeout=120)
