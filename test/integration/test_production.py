"""What a busy server does to a scan: failures by the thousand, concurrent writers, and standbys."""

import contextlib
import itertools
import os
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

import psycopg2
import pytest
from clusters import Cluster
from conftest import PARALLEL, Database
from event_data import ROWS, event_file, numbers_file
from loopback_proxy import Proxy, static_origin
from parquet_schema import column
from parquet_writer import Layout, file_bytes


def test_failed_and_cancelled_queries_leave_memory_and_descriptors_flat(db):
    narrow = db.table(db.write(column("a", "int64"), [1, 2**40], codec="zstd"), "a int")
    sound = file_bytes([column("a", "string")], [{"a": "x" * 99}], Layout(codec="gzip"))
    damaged = db.table(db.save(sound[:30] + b"\xff" * 8 + sound[38:]), "a text")
    events = db.table(db.save(event_file()), read_mode="range")
    cancel = "pg_cancel_backend(pg_backend_pid())"
    with contextlib.closing(Proxy(static_origin({"/events": event_file()}))) as web:
        remote = db.table(f"{web.url}/events", read_mode="range")
        local_failures = [
            (f"SELECT sum(a) FROM {narrow}", "22003"),
            (f"SELECT * FROM {damaged}", "XX001"),
            (f"SELECT * FROM {db.table(db.directory / 'absent', 'a int')}", "58P01"),
            (f"SELECT key, count(1 / (id - 50)) FROM {events} WHERE id < 99 GROUP BY key", "22012"),
            (f"SELECT body FROM {events} WHERE id >= 5000 AND {cancel}", "57014"),
            (
                f"SELECT {cancel}, * FROM (SELECT * FROM {events} ORDER BY id DESC LIMIT 3) s",
                "57014",
            ),
        ]
        remote_failures = [
            (f"SELECT * FROM parquet_schema('{web.url}/absent')", "58P01"),
            (f"SELECT noise FROM {remote} WHERE id < 9000 AND {cancel}", "57014"),
        ]
        queries = itertools.cycle(local_failures * 6 + remote_failures)
        process = Path(f"/proc/{db.value('SELECT pg_backend_pid()')}")

        def usage_after(count):
            for query, code in itertools.islice(queries, count):
                assert db.error(query)[0] == code, query
            kilobytes = int(re.search(r"RssAnon:\s+(\d+)", (process / "status").read_text())[1])
            contexts = db.value("SELECT count(*) FROM pg_backend_memory_contexts")
            return kilobytes, contexts, db.value(f"SELECT count(*) FROM pg_ls_dir('{process}/fd')")

        with db.settings({"log_min_messages": "fatal", "max_parallel_workers_per_gather": 0}):
            usage_after(1)
            before, after = usage_after(1000), usage_after(10_000)
    assert after[0] < before[0] + 1024
    assert after[1] <= before[1]
    # Connections are kept for the next request, and their number varies.
    assert after[2] <= before[2] + 4


def test_readers_see_one_version_while_files_are_renamed(db):
    versions = [
        file_bytes(
            [column("n", "int32")],
            [{"n": n}] * (3000 + n),
            Layout(group_rows=100 * n, codec="zstd"),
        )
        for n in (1, 2, 3)
    ]
    path = db.save(versions[0])
    table = db.table(path, read_mode="range")
    db.run(
        """CREATE UNLOGGED TABLE outcomes (outcome text);
        CREATE FUNCTION outcome_of(query text) RETURNS text LANGUAGE plpgsql AS $$
        DECLARE answer text;
        BEGIN EXECUTE query INTO answer; RETURN answer;
        EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE; END$$"""
    )
    summary = "SELECT concat_ws('' '', count(*), min(n), max(n), sum(n)) FROM"
    script = db.directory / "readers.sql"
    script.write_text(
        "".join(
            f"SET max_parallel_workers_per_gather = {workers}; SELECT outcome_of('{summary} {source}') AS seen \\gset\n"
            "INSERT INTO outcomes VALUES (':seen');\n"
            for workers, source in (
                (0, table),
                (0, f"(SELECT n FROM {table} OFFSET 0) s"),
                (2, table),
            )
        )
    )
    options = " ".join(f"-c {name}={value}" for name, value in PARALLEL.items())
    with subprocess.Popen(
        ["pgbench", "--no-vacuum", "--client=8", "--time=4", f"--file={script}", db.name],
        env=os.environ | {"PGOPTIONS": options},
        stdout=subprocess.DEVNULL,
    ) as readers:
        # Both sides of the 20 ms after which a file's footer is cached.
        for data, pause in zip(
            itertools.cycle(versions), itertools.cycle([0.001, 0.001, 0.01, 0.05])
        ):
            os.replace(db.save(data, "next"), path)
            time.sleep(pause)
            if readers.poll() is not None:
                break
    assert readers.returncode == 0
    outcomes = Counter(db.column("SELECT outcome FROM outcomes"))
    assert outcomes.keys() - {"55000"} == {
        f"{3000 + n} {n} {n} {(3000 + n) * n}" for n in (1, 2, 3)
    }


def test_scans_work_on_a_hot_standby():
    with (
        contextlib.closing(Cluster()) as primary,
        contextlib.closing(Proxy(static_origin({"/f": numbers_file(4)}))) as web,
    ):
        db = Database(host=primary.host)
        path = db.save(event_file())
        table, remote = db.table(path), db.table(f"{web.url}/f")
        with contextlib.closing(Cluster(primary)) as standby:
            db.host = standby.host
            db.connection = db.connect()
            assert db.value("SELECT pg_is_in_recovery()")
            assert db.value(f"SELECT name FROM {table} WHERE id = 7") == "n00007"
            assert db.value(f"SELECT n FROM {remote}") == 4
            assert db.value("SELECT num_rows FROM parquet_file_metadata(%s)", path) == ROWS
            with db.settings({**PARALLEL, "work_mem": "64kB"}):
                query = f"SELECT count(DISTINCT key) FROM {table}"
                assert db.value(query) == ROWS
                assert db.scan(query)["Bytes Spilled"] > 0
            with pytest.raises(psycopg2.errors.ReadOnlySqlTransaction):
                db.table(path)


def test_remote_scans_stay_within_a_low_limit_on_descriptors():
    with (
        contextlib.closing(Cluster(max_files_per_process=64)) as cluster,
        contextlib.closing(Proxy(static_origin({"/f": numbers_file(1)}))) as web,
    ):
        db = Database(host=cluster.host)
        web.delay = 0.01
        table = db.table(" ".join(f"{web.url}/f?{i}" for i in range(100)), "n int")
        with db.settings({"max_parallel_workers_per_gather": 0}):
            assert db.value(f"SELECT sum(n) FROM {table}") == 100
        assert 1 < web.most_in_flight <= 8
