"""PostgreSQL goes away and comes back under running servers."""

import subprocess
import sys

import pytest

from tests.support.host import WAIT_SECONDS
from tests.support.inprocess import recalled, steps_in
from tests.support.postgres import Cluster, find_programs, require_server
from tests.support.replica import Caller, Replica, add_token
from tests.support.sample import STEPS, conclude, worked


def test_calls_during_an_outage_can_be_retried_and_nothing_is_lost(user):
    require_server()
    if not find_programs():
        pytest.skip("needs PostgreSQL's initdb")
    with Cluster() as cluster:
        user.settings |= {"THINK_MCP_DATABASE_URL": cluster.url, "THINK_MCP_OWNER": "team"}
        with Replica(user) as replica:
            remote, local = Caller(replica, add_token(user, "team")), user.serve()
            session_id = worked(remote, STEPS[:3])
            assert steps_in(local, session_id) == 3 and not recalled(remote)

            cluster.crash()
            rest = {"sessionId": session_id, "steps": STEPS[3:], "requestId": "the-rest"}
            refused, unavailable = local.cycle("step", **rest), remote.ping()
            assert refused.codes == ["STORAGE_BUSY"] and "cannot reach" in refused.text and "retry" in refused.text
            assert (unavailable.status, unavailable.headers["Retry-After"]) == (
                503,
                "1",
            ) and "retry" in unavailable.error
            assert remote.send(method="GET", path="/healthz").status == 503
            commands = [user.run("list"), user.run("serve")]
            assert all(done.returncode == 1 and "Connection refused" in done.stderr for done in commands)

            cluster.start()
            assert local.cycle("step", **rest) == remote.cycle("step", **rest)
            assert steps_in(remote, session_id) == len(STEPS) and conclude(local, session_id).approved
            assert session_id in recalled(remote) and remote.send(method="GET", path="/healthz").status == 200
            assert cluster.password not in "".join([refused.text, replica.log, *(done.stderr for done in commands)])


def test_a_database_url_without_the_extra_says_what_to_install(user):
    without = "import sys; sys.modules['psycopg'] = None; from think_cycle.cli.entry import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", without, "token", "list"],
        env=user.environment(THINK_MCP_DATABASE_URL=f"postgresql://me:s3cret@/data?host={user.home}"),
        capture_output=True,
        text=True,
        timeout=WAIT_SECONDS,
    )
    assert done.returncode == 1 and "[postgres]" in done.stderr and "s3cret" not in done.stderr
    assert not user.data.exists()
