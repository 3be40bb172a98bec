#!/usr/bin/env bash
# Runs a command with a throw-away PostgreSQL on a free loopback port, named by THINK_CYCLE_TEST_DATABASE_URL:
#     .ci/postgres.sh pytest
# Installs Debian's PostgreSQL if there is none. No other cluster on the machine is touched.
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; }

find_initdb() { command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null | sort -V | tail -n 1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

if [ -z "$(find_initdb)" ]; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql >/dev/null
fi
programs=$(dirname "$(realpath "$(find_initdb)")")

cluster=$(mktemp -d /tmp/think-cycle-postgres.XXXXXX)
# PostgreSQL refuses to run as root.
as_owner=()
if [ "$(id -u)" = 0 ]; then
    chown nobody "$cluster"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
run() { (cd "$cluster" && ${as_owner[@]+"${as_owner[@]}"} "$programs/$1" "${@:2}" >/dev/null); }
trap 'run pg_ctl stop -D data -m immediate || true; rm -rf "$cluster"' EXIT

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(12))')
echo "$password" >"$cluster/password"
chmod a+r "$cluster/password"
run initdb -D data -U tests --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync
run pg_ctl start -D data -l log -w -o "-h 127.0.0.1 -p $port -k ''"

THINK_CYCLE_TEST_DATABASE_URL="postgresql://tests:$password@127.0.0.1:$port/postgres" "$@"
