"""Values that do not fit their columns: their errors, and the option on_error."""

import random
import re
import struct

import page_encodings as enc
import pytest
from conftest import PARALLEL, SEED
from parquet_schema import column, group, list_of, listed

FAR = 9_223_372_036_854_000_000  # microseconds since 1970, in the year 294247


def int96(day, nanos=0):
    return struct.pack("<qi", nanos, day)


@pytest.mark.parametrize("encoding", [enc.PLAIN, enc.DICTIONARY])
@pytest.mark.parametrize(
    "field, good, bad, declared, shown",
    [
        (column("v", "int64"), 1, 70000, "smallint", "70000"),
        (column("v", "string"), "1", "n/a", "integer", '"n/a"'),
        (column("v", "string"), "a", "é" * 90, "varchar(3)", f'"{"é" * 50}..."'),
        (column("v", "binary"), b"a", b"\xff\x00", "text", "\\xff00"),
        (column("v", "double"), 1.0, 1e300, "real", "1e+300"),
        (column("v", "timestamp_ms"), 0, FAR, "timestamp", str(FAR)),
        (
            list_of("v", column("element", "int32")),
            listed([1]),
            listed([2, 70000]),
            "int2[]",
            "70000",
        ),
        (group("v", column("at", "utc_ms")), {"at": 0}, {"at": FAR}, "jsonb", str(FAR)),
    ],
)
def test_an_error_names_the_file_the_value_and_the_row(
    db, field, good, bad, declared, shown, encoding
):
    path = db.write(field, [good] * 2500 + [bad] + [good] * 9, group_rows=1000, encoding=encoding)
    table = db.table(path, f"v {declared}, n bigint OPTIONS (source 'row_number')")
    for query in f"TABLE {table}", f"SELECT count(v::text) FROM {table} WHERE n % 2 = 0":
        code, text = db.error(query)
        assert code.startswith("22") and f'file "{path}"' in text and "on_error" in text
        assert f"Row 2500 of the file, counting from 0, has the value {shown}." in text
    assert len(db.run(f"SELECT v FROM {table} WHERE n <> 2500")) == 2509


def test_a_value_is_hidden_from_those_who_may_not_see_every_row(db):
    rows = [{"owner": "me", "v": "1"}, {"owner": "other", "v": "secret"}]
    path = db.write([column("owner", "string"), column("v", "string")], rows)
    db.run(
        f"""CREATE TABLE guarded (owner text, v int) PARTITION BY LIST (owner);
        CREATE FOREIGN TABLE guarded_rest PARTITION OF guarded DEFAULT SERVER parquet OPTIONS (filename '{path}');
        CREATE VIEW own_rows WITH (security_barrier) AS TABLE guarded;
        CREATE POLICY mine ON guarded USING (owner = 'me' OR random() < 0)"""
    )
    reader, viewer = db.role("SELECT ON guarded"), db.role("SELECT ON own_rows")
    with db.acting_as(reader):
        assert (
            'Row 1 of the file, counting from 0, has the value "secret"'
            in db.error("TABLE guarded")[1]
        )
    db.run("ALTER TABLE guarded ENABLE ROW LEVEL SECURITY")
    for role, query in (reader, "TABLE guarded"), (viewer, "TABLE own_rows"):
        with db.acting_as(role):
            code, text = db.error(query)
        assert code == "22P02" and path in text and "secret" not in text and "Row" not in text


def test_a_timestamp_can_be_read_as_its_number(db):
    path = db.write(column("at", "timestamp_ms"), [5, None, FAR], group_rows=2, bloom=True)
    assert "Declare the column as bigint" in db.error(f"TABLE {db.table(path)}")[1]
    table = db.table(path, "at bigint")
    assert db.column(f"TABLE {table}") == [5, None, FAR]
    scan = db.scan(f"SELECT * FROM {table} WHERE at = {FAR}")
    assert (scan["Actual Rows"], scan["Row Groups Pruned"]) == (1, 1)

    path = db.write(column("at", "int96"), [int96(2440589, 7000), int96(109_000_000)], bloom=True)
    table, far = db.table(path, "at bigint"), (109_000_000 - 2440588) * 86400 * 10**6
    assert db.column(f"TABLE {table}") == [86400 * 10**6 + 7, far]
    assert db.column(f"SELECT * FROM {table} WHERE at = {far}") == [far]


# Each has its field, its declared type, a good value for a number, a bad one, and the good one in SQL.
COLUMNS = [
    (column("small", "int64"), "smallint", lambda n: n, 70000, "{}"),
    (column("parsed", "string"), "integer", str, "n/a", "{}"),
    (column("short", "string"), "varchar(3)", str, "too long", "{}::text"),
    (
        column("at", "timestamp_ms"),
        "timestamp",
        lambda n: n * 1000,
        FAR,
        "'epoch'::timestamp + {} * interval '1s'",
    ),
    (
        list_of("list", column("element", "int32")),
        "int2[]",
        lambda n: listed([n]),
        listed([1, 70000]),
        "ARRAY[{}]",
    ),
    (
        group("ctx", column("n", "int32"), column("s", "string")),
        "jsonb",
        lambda n: {"n": n, "s": "a"},
        {"n": 1, "s": b"\xff"},
        "jsonb_build_object('n', {}, 's', 'a')",
    ),
    (column("checked", "int32"), "not_negative", lambda n: n, -1, "{}"),
]
QUERIES = [
    "SELECT * FROM {t} ORDER BY id",
    "SELECT count(*) FROM {t}",
    "SELECT part, count(*) FROM {t} GROUP BY 1 ORDER BY 1",
    "SELECT id FROM {t} WHERE part IS NULL ORDER BY 1",
    "SELECT count({c}), count(DISTINCT {c}) FROM {t}",
    "SELECT id FROM {t} WHERE {c} IS NULL ORDER BY 1",
    "SELECT id, {c} FROM {t} WHERE id BETWEEN 250 AND 420 AND {c} IS NOT NULL ORDER BY 1",
    "SELECT id FROM {t} WHERE {c} = {v} OR {c} IS NULL ORDER BY 1",
    "SELECT id FROM {t} WHERE {c} > {v} ORDER BY 1",
    "SELECT id, {c} FROM {t} ORDER BY {c} DESC, id LIMIT 7",
    "SELECT id, {c} FROM {t} ORDER BY id DESC LIMIT 7",
    "SELECT {c}, sum(id) FROM {t} GROUP BY 1 ORDER BY 1",
    "SELECT count(*), sum(b.id) FROM {t} a JOIN {t} b ON a.{c} = b.{c} WHERE a.id < 50",
]
OTHER_QUERIES = [
    "SELECT min(small), max(small), sum(parsed), max(at), max(short) FROM {t}",
    "SELECT ctx->>'n', count(*) FROM {t} WHERE (ctx->>'n')::int < 9 OR ctx->>'n' IS NULL GROUP BY 1 ORDER BY 1",
    "SELECT sum(e), count(*) FROM {t}, unnest(list) e",
    "SELECT sum((SELECT count(small) FROM {t} WHERE id = i)) FROM generate_series(1, 1200, 7) i",
]


@pytest.fixture(scope="module")
def dirty(db):
    """The columns' definitions, and heap tables with what each choice of on_error should give."""
    db.run("CREATE DOMAIN not_negative AS int CHECK (VALUE >= 0)")
    chance, records = random.Random(SEED), []
    for file, part in enumerate(["1", "2", "unknown"]):
        rows = []
        for number in range(file * 400, file * 400 + 400):
            row, cells = {"id": number}, []
            for field, _, good, bad, in_sql in COLUMNS:
                n, luck = number // 100 * 3 + chance.randrange(3), chance.random()
                row[field.name] = bad if luck < 0.02 else None if luck > 0.99 and file else good(n)
                cells.append(in_sql.format(n) if row[field.name] == good(n) else "NULL")
            misfits = sum(row[field.name] == bad for field, _, _, bad, _ in COLUMNS) + (file == 2)
            records.append(
                f"({number}, {', '.join(cells)}, {'NULL' if file == 2 else part}, {misfits})"
            )
            rows.append(row)
        db.write(
            [column("id", "int32"), *(field for field, *_ in COLUMNS)],
            rows,
            f"dirty/part={part}/f",
            group_rows=100,
            page_entries=25,
            page_index=True,
            encoding=enc.DICTIONARY if file else enc.PLAIN,
        )
    columns = ["id int", *(f"{field.name} {kind}" for field, kind, *_ in COLUMNS), "part int"]
    names = ", ".join(text.split()[0] for text in columns)
    db.run(
        f"""CREATE TABLE marked ({", ".join(columns)}, misfits int);
        INSERT INTO marked VALUES {", ".join(records)};
        CREATE TABLE heap_null AS SELECT {names} FROM marked;
        CREATE TABLE heap_skip AS SELECT {names} FROM marked WHERE misfits = 0"""
    )
    return ", ".join(columns)


@pytest.mark.parametrize("mode", [{}, PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize("on_error", ["null", "skip"])
def test_every_query_sees_the_same_table(db, dirty, on_error, mode):
    table = db.table(db.directory / "dirty", dirty, on_error=on_error)
    queries = {
        query.format(t="{t}", c=field.name, v=in_sql.format(10) + "::" + kind.strip("()3"))
        for query in QUERIES
        for field, kind, _, _, in_sql in COLUMNS
        if field.name != "at"
    } | {query.format(t="{t}", c="at", v="'1970-01-01 00:00:10'") for query in QUERIES}
    for query in sorted(queries) + OTHER_QUERIES:
        with db.settings(mode):
            rows = db.run(query.format(t=table))
        assert rows == db.run(query.format(t=f"heap_{on_error}")), query
    scan = db.scan(f"SELECT id FROM {table} WHERE small = 10")
    assert scan["Row Groups Pruned"] > 0 and scan["Values That Did Not Fit"] > 0


def test_workers_leave_out_the_same_rows(db):
    for i in range(4):
        db.write(column("v", "string"), ["1", "x", "2"] * 1000, f"workers/{i}")
    table = db.table(db.directory / "workers", "v int", on_error="skip")
    with db.settings(PARALLEL | {"parallel_leader_participation": "off"}):
        assert any(
            node.get("Workers Launched") for node in db.nodes(f"SELECT count(*) FROM {table}")
        )
        rows, (notice,) = db.messages(f"SELECT count(*) FROM {table}")
    assert rows == [(8000,)] and "skipped 4000 rows" in notice


@pytest.mark.parametrize("on_error, total", [("null", "sum(misfits)"), ("skip", "count(*)")])
def test_one_notice_counts_each_misfit_once(db, dirty, on_error, total):
    table = db.table(db.directory / "dirty", dirty, on_error=on_error)
    expected = db.value(f"SELECT {total} FROM marked WHERE misfits > 0")
    repeated = f"SELECT (SELECT count(t) + i FROM {table} t) FROM generate_series(1, 3) i"
    for query in f"CREATE TABLE copy_{table} AS TABLE {table}", repeated:
        (notice,) = db.messages(query)[1]
        assert re.match(rf'NOTICE:  (read|skipped) {expected} \w+ of "{table}"', notice)
    assert db.messages(f"EXPLAIN TABLE {table}")[1] == []
    db.run(f"ANALYZE {table}")


def test_a_column_that_allows_no_null_gets_none(db):
    db.run("CREATE DOMAIN required AS smallint NOT NULL")
    path = db.write(column("v", "int32"), [1, 70000])
    for declared in "v smallint NOT NULL", "v required":
        code, text = db.error(f"TABLE {db.table(path, declared, on_error='null')}")
        assert code == "22003" and "does not allow NULL" in text
        assert db.column(f"TABLE {db.table(path, declared, on_error='skip')}") == [1]
    assert (
        db.run(f"SELECT v FROM {db.table(path, 'v int, absent required', on_error='skip')}") == []
    )


def test_only_errors_about_a_value_are_caught_and_rolled_back(db):
    db.run(
        """CREATE TABLE checked_values ();
        CREATE FUNCTION is_sound(v int) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN
            IF v = 13 THEN RAISE 'unlucky'; END IF;
            RETURN (SELECT count(*) + 1 / v >= 0 FROM checked_values) IS NOT FALSE;
        END $$;
        CREATE DOMAIN sound AS int CHECK (is_sound(VALUE))"""
    )
    table = db.table(db.write(column("v", "int32"), [1, 0, 2, 0]), "v sound", on_error="null")
    with db.settings(PARALLEL):
        rows, (notice,) = db.messages(f"TABLE {table}")
    assert rows == [(1,), (None,), (2,), (None,)] and "read 2 values" in notice
    table = db.table(db.write(column("v", "int32"), [13]), "v sound", on_error="null")
    assert db.error(f"TABLE {table}")[0] == "P0001"


def test_a_domain_within_an_array_is_rolled_back_too(db):
    db.run(
        """CREATE FUNCTION is_small(v int) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN
            IF v > 9 THEN RAISE invalid_parameter_value USING HINT = 'it was ' || v; END IF;
            RETURN true;
        END $$;
        CREATE DOMAIN digit AS int CHECK (is_small(VALUE))"""
    )
    path = db.write(column("v", "string"), ["{1}", "{77}"])
    rows, (notice,) = db.messages(
        f"SELECT v::int[] FROM {db.table(path, 'v digit[]', on_error='null')}"
    )
    assert rows == [([1],), (None,)] and "read 1 value" in notice
    db.run(f"CREATE VIEW digits AS TABLE {db.table(path, 'v digit[]')}")
    with db.acting_as(db.role("SELECT ON digits")):
        assert "it was" not in db.error("TABLE digits")[1]


def test_a_new_null_breaks_no_promise(db):
    path = db.write(column("k", "string"), ["1", "2", "oops", "4"])
    table = db.table(path, "k int", sorted="k", on_error="null")
    assert db.column(f"TABLE {table} ORDER BY k LIMIT 3") == [1, 2, 4]
    db.run(
        f"""CREATE TABLE ranged (k int) PARTITION BY RANGE (k);
        ALTER TABLE ranged ATTACH PARTITION {table} FOR VALUES FROM (0) TO (10)"""
    )
    assert "partition key" in db.error("TABLE ranged")[1]


def test_the_notice_tells_nothing_of_hidden_rows(db):
    rows = [{"k": "1", "secret": "a"}, {"k": "oops", "secret": "b"}]
    table = db.table(
        db.write([column("k", "string"), column("secret", "string")], rows),
        "k int, secret text",
        on_error="skip",
    )
    db.run(
        f"""CREATE TABLE private (k int, secret text); ALTER FOREIGN TABLE {table} INHERIT private;
        ALTER TABLE private ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON private USING (k IN (SELECT 1))"""
    )
    assert len(db.messages("SELECT k FROM private WHERE secret = 'b'")[1]) == 1
    with db.acting_as(db.role("SELECT ON private")):
        assert db.messages("SELECT k FROM private WHERE secret = 'b'") == ([], [])
