"""An empty database of each kind. PostgreSQL is in the tier `postgres`."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

import jupyter_blocks as jb

PASSWORD = "p@ss:w/rd %41 of the test"


@pytest.fixture(scope="session")
def postgres_port():
    user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def call(*command):
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        call("initdb", "-D", "data", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c timezone=Asia/Tokyo"
        call("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        yield port
        call("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture
def postgres(postgres_port):
    """A connection of the test's own to a new database, and the pins that lead there."""
    import psycopg

    name = f"shop_{uuid.uuid4().hex}"
    login = {"host": "127.0.0.1", "port": postgres_port, "user": "ann", "password": PASSWORD, "autocommit": True}
    with psycopg.connect(dbname="postgres", **login) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    address = f"postgresql+psycopg://ann@127.0.0.1:{postgres_port}/{name}"
    with psycopg.connect(dbname=name, **login) as connection:
        yield connection, {"database": address, "credentials": jb.credentials.set("shop", PASSWORD)}
    jb.credentials.delete("shop")


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.postgres)])
def shop(request):
    return Shop(request.param, *(request.getfixturevalue("postgres") if request.param == "postgres" else ()))


class Shop:
    """`pins` lead a block to the database, and `sql` goes there without our code."""

    def __init__(self, kind, connection=None, pins=None):
        self.kind, self._connection = kind, connection
        self.pins = pins or {"database": f"shop.{kind}"}

    def sql(self, statement):
        import sqlite3

        import duckdb

        if self._connection:
            cursor = self._connection.execute(statement)
            return cursor.fetchall() if cursor.description else []
        path = self.pins["database"]
        connection = sqlite3.connect(path, isolation_level=None) if self.kind == "sqlite" else duckdb.connect(path)
        try:
            return connection.execute(statement).fetchall()
        finally:
            connection.close()
