"""What an operator sees of a session: its totals, its waits and its requests."""

import contextlib
import threading
import time

import pytest
from conftest import PARALLEL
from event_data import event_file, numbers_file
from loopback_proxy import Proxy, static_origin

COLUMNS = ["files_opened", "bytes_read", "requests", "retries", "wait_ms", "footer_cache_hits"]


@pytest.fixture
def web():
    with contextlib.closing(Proxy(static_origin({"/events": event_file()}))) as server:
        yield server


@contextlib.contextmanager
def activity(db):
    """Gives a mapping that, after the block, has what the block added to the session's totals."""
    query, added = f"SELECT {', '.join(COLUMNS)} FROM parquet_session_stats", {}
    (before,) = db.run(query)
    yield added
    (after,) = db.run(query)
    added.update({name: b - a for name, a, b in zip(COLUMNS, before, after)})


def test_the_totals_include_the_workers(db):
    paths = [db.save(numbers_file(*range(5000)), f"many/{i}") for i in range(6)]
    table = db.table(db.directory / "many")
    time.sleep(0.03)  # The footer of a file that has just changed is not cached.
    db.run(f"SELECT sum(n) FROM {table}")
    with activity(db) as planning:
        db.run(f"EXPLAIN SELECT sum(n) FROM {table}")
    assert planning["footer_cache_hits"] == planning["files_opened"] >= len(paths)
    assert planning["bytes_read"] == planning["requests"] == 0

    with db.settings(PARALLEL | {"parallel_leader_participation": "off"}), activity(db) as added:
        nodes = db.nodes(f"SELECT sum(n) FROM {table}")
    assert any(node.get("Workers Launched") for node in nodes)
    assert added["bytes_read"] == sum(node.get("Bytes Read", 0) for node in nodes) > 6 * 5000
    assert added["files_opened"] >= planning["files_opened"] + len(paths)


def test_any_role_sees_its_own_session(db):
    with db.acting_as(db.role()):
        assert len(db.run("SELECT * FROM parquet_session_stats")) == 1


def test_requests_retries_and_waits_are_counted(db, web):
    table = db.table(f"{web.url}/events", "id bigint", read_mode="range")
    web.delay, faults = 0.05, [None, (503, {}, b"")]
    web.fault = lambda request: faults.pop(0) if faults else None
    with activity(db) as added:
        scan = db.scan(f"SELECT * FROM {table}")
    requests = len(web.take_requests())
    assert scan["Planning Requests"] >= 1
    assert scan["Planning Requests"] + scan["Requests"] == added["requests"] == requests
    assert scan["Retries"] == added["retries"] == 1
    assert 50 <= scan["Wait Time"] <= added["wait_ms"] - 40
    assert "Wait Time" not in db.scan(f"SELECT * FROM {table}", "ANALYZE, TIMING OFF")


def test_a_wait_has_a_name_where_the_server_allows_it(db, web):
    table = db.table(f"{web.url}/events", "id bigint")
    pid, seen, is_seen = db.value("SELECT pg_backend_pid()"), [], threading.Event()
    web.rewrite = lambda request, *reply: is_seen.wait(20) and reply

    def watch():
        with contextlib.closing(db.connect()) as connection:
            cursor, deadline = connection.cursor(), time.monotonic() + 20
            while not seen and time.monotonic() < deadline:
                cursor.execute(
                    "SELECT wait_event FROM pg_stat_activity "
                    f"WHERE pid = {pid} AND wait_event_type = 'Extension'"
                )
                seen.extend(cursor.fetchall())
        is_seen.set()

    watcher = threading.Thread(target=watch)
    watcher.start()
    db.run(f"SELECT count(*) FROM {table}")
    watcher.join()
    assert seen == [("ParquetRemote" if db.connection.server_version >= 170000 else "Extension",)]
