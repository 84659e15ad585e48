"""Runs a program that tests an MCP server, with each of its stores in a PostgreSQL database instead of SQLite.

usage: on_postgres.py SERVER COMMAND...

COMMAND gets one more argument, which starts SERVER with a database of its own for each CPERSONA_DB_PATH.
"""

import contextlib
import shlex
import subprocess
import sys
from pathlib import Path

from postgres import OWNER, Postgres, program

WRAPPER = """#!/bin/sh
name=store$(printf %s "$CPERSONA_DB_PATH" | md5sum | cut -c-16)
{createdb} -h {folder} -U postgres -O {owner} "$name" 2>/dev/null </dev/null
REMORA_DATABASE_URL="{url}" exec {server} "$@"
"""


def main(server, *command):
    with contextlib.closing(Postgres()) as postgres:
        wrapper = postgres.folder / "server"
        paths = {"createdb": program("createdb"), "folder": postgres.folder, "server": Path(server).resolve()}
        quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
        wrapper.write_text(WRAPPER.format(owner=OWNER, url=postgres.url("$name"), **quoted))
        wrapper.chmod(0o755)
        status = subprocess.call([*command, wrapper])
        used = postgres.sql("SELECT datname FROM pg_database WHERE datname LIKE 'store%'")
        has_schema = "SELECT 1 FROM pg_tables WHERE tablename = 'remora_schema'"
        if not any(postgres.sql(has_schema, name) for name in used):
            sys.exit("no store was kept in PostgreSQL")
        return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
