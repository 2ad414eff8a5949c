"""parquet_archive() and parquet_restore() swap a partition, and never lose a row."""

import contextlib
import json
import os
import random
import signal
from functools import partial
from pathlib import Path

import pytest
from clusters import Cluster
from conftest import NUMBERS, SEED, Database
from random_tables import SUPPORT, printed, random_table
from writing import files_in, new_directory, running, wait_until, waits_for_lock


@pytest.fixture
def out(db):
    return new_directory(db)


def new_events(db, more_columns="", rows=1000):
    """A partitioned table, whose partitions have its name with _old and _new."""
    name = f"events{next(NUMBERS)}"
    db.run(f"""CREATE TABLE {name} (id int, ts timestamptz, note text {more_columns}) PARTITION BY RANGE (ts);
        CREATE TABLE {name}_old PARTITION OF {name} FOR VALUES FROM ('2024-01-02') TO ('2024-02-01');
        CREATE TABLE {name}_new PARTITION OF {name} DEFAULT; CREATE INDEX ON {name} (id);
        INSERT INTO {name} (id, ts, note)
        SELECT i, '2024-01-02'::timestamptz + i * interval '40 days' / {rows}, md5(i::text)
        FROM generate_series(1, {rows}) i""")
    return name


def call(table, out, **options):
    return f"SELECT * FROM parquet_archive('{table}', '{out}', 'parquet', '{json.dumps(options)}')"


def kind_of(db, table):
    return db.value("SELECT relkind FROM pg_class WHERE oid = %s::regclass", table)


def facts_of(db, table):
    return db.run(
        """SELECT pg_get_expr(relpartbound, c.oid), relowner, relacl, obj_description(c.oid), attname, attacl,
            ARRAY(SELECT (refobjid, deptype)::text FROM pg_shdepend WHERE objid = c.oid ORDER BY 1)
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        WHERE c.oid = %s::regclass ORDER BY attname""",
        table,
    )


def test_the_partition_keeps_its_name_bounds_owner_and_grants(db, out):
    events = new_events(
        db, ", gone int, twice int GENERATED ALWAYS AS (id * 2) STORED, CHECK (id > 0)"
    )
    old = f"{events}_old"
    db.role(f"SELECT ON {old}", f"UPDATE (note) ON {old}")
    db.run(
        f"ALTER TABLE {old} OWNER TO {db.role()}; ALTER TABLE {events} DROP gone; COMMENT ON TABLE {old} IS 'it''s'"
    )
    before = printed(db, events), facts_of(db, old)
    with db.settings({"timezone": "Asia/Kolkata", "datestyle": "SQL, DMY"}):
        ((path, rows, _),) = db.run(call(old, out / "a b", sort_by="note"))
    assert (kind_of(db, old), printed(db, events), facts_of(db, old)) == ("f", *before)
    assert db.value(f"SELECT count(*) FROM {old}_heap") == rows == 749
    notes = db.column(f"SELECT note FROM {old}")
    assert notes == sorted(notes)
    assert db.run(call(old, out)) == []

    assert db.value(f"SELECT parquet_restore('{old}')") == 749
    assert (kind_of(db, old), printed(db, events), facts_of(db, old)) == ("r", *before)
    assert db.value("SELECT count(*) FROM pg_index WHERE indrelid = %s::regclass", old) == 1
    assert (db.value(f"SELECT parquet_restore('{old}')"), Path(path).exists()) == (0, True)


@pytest.mark.parametrize("number", range(3))
def test_random_partitions_come_back(db, out, number):
    db.run("SELECT" if db.value("SELECT to_regtype('mood')") else SUPPORT)
    heap, _ = random_table(db, random.Random(f"{SEED}{number}"), 1000, width=12)
    db.run(f"CREATE TABLE {heap}_all (LIKE {heap}) PARTITION BY HASH (id)")
    db.run(
        f"ALTER TABLE {heap}_all ATTACH PARTITION {heap} FOR VALUES WITH (MODULUS 1, REMAINDER 0)"
    )
    before = printed(db, heap)
    db.run(call(heap, out, keep_heap=False, file_size_bytes="100kB"))
    assert (printed(db, heap), db.value(f"SELECT to_regclass('{heap}_heap')")) == (before, None)
    db.run(f"SELECT parquet_restore('{heap}')")
    assert printed(db, heap) == before


def test_numerics_print_as_they_did(db, out):
    events = new_events(db, ", even numeric, mixed numeric[], odd numeric(5,1), plain numeric(5,1)")
    db.run(f"""UPDATE {events} SET even = id * 0.25, mixed = ARRAY[1, CASE WHEN id = 700 THEN 1.0 END],
        odd = CASE WHEN id = 700 THEN 'NaN'::numeric END, plain = 1""")
    before = printed(db, events)
    ((path, _, _),) = db.run(call(f"{events}_old", out, row_group_size=100))
    assert printed(db, events) == before
    assert list(db.types(db.table(path)).values())[3:] == [
        "numeric(38,2)",
        "text[]",
        "text",
        "numeric(5,1)",
    ]


def test_rows_that_would_change_are_not_swapped(db, out):
    events = new_events(db, ", n numeric")
    db.run(f"UPDATE {events} SET n = 1 + (id = 700)::int * 1e-20")
    assert "did not read back" in db.error(call(f"{events}_old", out, numeric_as="double"))[1]
    assert (kind_of(db, f"{events}_old"), files_in(out)) == ("r", [])


@pytest.mark.parametrize(
    ("preparation", "words"),
    [
        ("CREATE UNIQUE INDEX ON {0} (id, ts)", "unique index"),
        ("CREATE TABLE k{0} (id int PRIMARY KEY); TRUNCATE {0}; ALTER TABLE {0} ADD FOREIGN KEY (id) REFERENCES k{0}", "foreign key"),
        ("CREATE VIEW v{0} AS TABLE {0}_old", "view v"),
        ("CREATE TABLE u{0} (r {0}_old)", "used by table u"),
        ("ALTER TABLE {0}_old ENABLE ROW LEVEL SECURITY", "row security"),
        ("ALTER TABLE {0} DETACH PARTITION {0}_old", "not a partition"),
        ("SET default_transaction_isolation = 'repeatable read'", "READ COMMITTED"),
        ("SET default_transaction_read_only = on", "read-only"),
        ("SET ROLE {1}", "must be owner"),
    ],
)  # fmt: skip
def test_what_cannot_work_is_refused_beforehand(db, out, preparation, words):
    events = new_events(db)
    role = db.role(
        "pg_read_server_files", "pg_write_server_files", "USAGE ON FOREIGN SERVER parquet"
    )
    db.run(preparation.format(events, role))
    _, message = db.error(call(f"{events}_old", out))
    db.run("RESET ALL; RESET ROLE")
    assert (words in message, list(out.iterdir())) == (True, []), message


def test_a_rollback_takes_the_files_back(db, out):
    events = new_events(db)
    db.run(f"BEGIN; INSERT INTO {events} VALUES (0, '2024-01-03'); {call(f'{events}_old', out)}")
    assert db.value(f"SELECT count(*) FROM {events}_old") == 750
    db.run("ROLLBACK")
    assert (kind_of(db, f"{events}_old"), files_in(out)) == ("r", [])


@pytest.mark.parametrize(
    ("change", "is_archived"),
    [
        ("UPDATE {0} SET note = 'changed' WHERE id = 999", True),
        ("UPDATE {0} SET note = 'changed' WHERE id = 5", False),
        ("SELECT FROM {0} WHERE id = 5 FOR UPDATE", True),
        ("DELETE FROM {0} WHERE id = 5", False),
        ("INSERT INTO {0}_old VALUES (0, '2024-01-03')", False),
    ],
)
def test_a_writer_at_the_same_time_loses_nothing(db, out, change, is_archived):
    events = new_events(db)
    db.run(f"VACUUM {events}")
    db.run(f"BEGIN; {change.format(events)}")
    with running(db, call(f"{events}_old", out)) as (other, result):
        wait_until(lambda: waits_for_lock(db, other))
        expected = printed(db, events)
        db.run("COMMIT")
        assert (result.exception() and result.exception().pgcode) == (
            None if is_archived else "40001"
        )
    assert (printed(db, events), len(files_in(out))) == (expected, is_archived)


def test_a_reader_may_go_on_to_write(db, out):
    events = new_events(db)
    db.run(f"BEGIN; SELECT count(*) FROM {events}")
    with running(db, call(f"{events}_old", out)) as (other, result):
        wait_until(lambda: waits_for_lock(db, other))
        db.run(f"INSERT INTO {events} VALUES (0, '2025-01-01'); COMMIT")
        result.result()
    assert (kind_of(db, f"{events}_old"), db.value(f"SELECT count(*) FROM {events}")) == ("f", 1001)


def test_restoring_loses_no_row_to_others(db, out):
    events = new_events(db)
    db.run(
        f"{call(f'{events}_old', out)}; ALTER FOREIGN TABLE {events}_old OPTIONS (writable 'true')"
    )
    restore = f"SELECT parquet_restore('{events}_old')"
    db.run(f"BEGIN; INSERT INTO {events} VALUES (0, '2024-01-03')")
    with running(db, restore) as (other, result):
        wait_until(lambda: waits_for_lock(db, other))
        db.run("COMMIT")
        assert result.exception().pgcode == "40001"

    db.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    with running(db, restore) as (_, result):
        result.result()
    db.run("SET LOCAL enable_seqscan = off")
    found = db.value(f"SELECT count(*) FROM {events} WHERE id >= 0")
    db.run("COMMIT")
    assert (kind_of(db, f"{events}_old"), found) == ("r", 1001)


def test_a_renamed_column_keeps_its_values(db, out):
    events = new_events(db, ', "a.b" int DEFAULT 1')
    before = printed(db, events)
    db.run(f"{call(f'{events}_old', out)}; ALTER TABLE {events} RENAME note TO remark")
    assert printed(db, events) == before


def test_rows_that_break_a_constraint_are_not_restored(db, out):
    events = new_events(db)
    db.run(f"{call(f'{events}_old', out)}; ALTER TABLE {events} ADD CHECK (id > 1)")
    assert db.error(f"SELECT parquet_restore('{events}_old')")[0] == "23514"


# Each step has what another connection does to hold the archive there.
STEPS = {
    "writing": "SELECT",
    "comparing": "SELECT pg_advisory_xact_lock(1)",
    "checking": "LOCK {0} IN ROW EXCLUSIVE MODE",
    "swapping": "LOCK {0}_new IN ACCESS SHARE MODE",
    "committing": "SELECT pg_advisory_xact_lock(2)",
}


def kill_server(cluster, backend):
    """The backend goes first, so that it can clean nothing up."""
    os.kill(backend, signal.SIGKILL)
    cluster.call(
        "pg_ctl", "-D", cluster.data, "-m", "immediate", "-l", os.devnull, "--wait", "restart"
    )
    cluster.log.write_text("")


def test_it_can_be_run_again_after_a_crash_at_any_step():
    with contextlib.closing(Cluster()) as cluster:
        db = Database(host=cluster.host)
        db.run("""CREATE FUNCTION pause() RETURNS bool LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL';
            CREATE DOMAIN slow AS int CHECK (pause())""")
        for step, hindrance in STEPS.items():
            rows, out = 300_000 if step == "writing" else 100, new_directory(db)
            events = new_events(db, ", s slow DEFAULT 1" * (step == "comparing"), rows)
            archive = call(f"{events}_old", out, keep_heap=False)
            db.run(f"BEGIN; {hindrance.format(events)}")
            with running(db, f"{archive}; SELECT pg_advisory_xact_lock(2)") as (other, result):
                wait_until(
                    partial(files_in, out)
                    if step == "writing"
                    else partial(waits_for_lock, db, other)
                )
                kill_server(cluster, other.get_backend_pid())
                assert result.exception()
            db.connection = db.connect()
            assert kind_of(db, f"{events}_old") == "r", step
            assert db.value(f"SELECT count(id) FROM {db.table(out, 'id int')}") in (
                0,
                rows * 3 // 4 - 1,
            )
            db.run(archive)
            assert db.run(f"SELECT count(*), max(id) FROM {events}") == [(rows, rows)]
        db.close()
