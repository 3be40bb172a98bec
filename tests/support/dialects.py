"""Shortcuts for tests of the dialects."""

import json
import shutil
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


class Speaker:
    """A server whose tools are methods. A call must succeed, unless it is made through `refused`."""

    def __init__(self, server):
        self.server = server

    def __getattr__(self, tool):
        def call(**arguments):
            reply = self.server.call(tool, **arguments)
            assert not reply.error, reply.text
            return reply

        return call

    def refused(self, tool, **arguments):
        reply = self.server.call(tool, **arguments)
        assert reply.error and "hit a bug" not in reply.text, reply.text
        return reply

    def code(self, tool, **arguments):
        """Of a worklog refusal."""
        return self.refused(tool, **arguments).text.partition(":")[0]


def speak(user, dialect, *arguments, **options):
    return Speaker(user.serve("--dialect", dialect, *arguments, **options))


def place(sample, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(SAMPLES / sample, target)


def rows(user, *arguments, **options):
    done = user.run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def column(items, name):
    return [item[name] for item in items]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
