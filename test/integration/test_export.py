"""parquet_export() writes files that read back as they were, and leaves none that is partial."""

import contextlib
import os
import random
from pathlib import Path

import pytest
from clusters import Cluster
from conftest import PARALLEL, SEED, Database
from random_tables import SCALARS, SUPPORT, printed, random_table
from writing import export, export_error, files_in, new_directory, running, wait_until

SERIES = "SELECT i, md5(i::text) AS t FROM generate_series(1, {}) i"
UNUSUAL_STYLES = {
    "datestyle": "SQL, DMY",
    "intervalstyle": "sql_standard",
    "extra_float_digits": -9,
}


@pytest.fixture(scope="module", autouse=True)
def types(db):
    db.run(SUPPORT)


@pytest.fixture
def out(db):
    return new_directory(db)


@pytest.mark.parametrize("kind", SCALARS)
def test_each_type_comes_back(db, out, kind):
    heap, columns = random_table(db, random.Random(f"{SEED}{kind}"), 400, [kind], width=6)
    with db.settings(UNUSUAL_STYLES):
        export(db, f"TABLE {heap}", out / "f")
    assert printed(db, db.table(out / "f", columns)) == printed(db, heap)


@pytest.mark.parametrize("number", range(8))
def test_random_tables_come_back_under_any_options(db, out, number):
    rng = random.Random(f"{SEED}{number}")
    heap, columns = random_table(db, rng, rng.choice([0, 1, 3000, 25_000]), width=4)
    options = {
        "compression": rng.choice(["snappy", "zstd", "gzip", "uncompressed"]),
        "row_group_size": rng.choice([None, 999, 20_001]),
        "row_group_size_bytes": rng.choice([None, "100kB"]),
        "file_size_bytes": rng.choice([None, 200_000]),
        "bloom_filter": rng.choice([None, ["id", "c0", "c1"]]),
    }
    export(db, f"TABLE {heap}", f"{out}/", **options)
    assert printed(db, db.table(out, columns)) == printed(db, heap)


@pytest.mark.parametrize("kind", [k for k in SCALARS if k not in ("json", "point")])
def test_our_statistics_lose_no_row(db, out, kind):
    rng = random.Random(f"{SEED}{kind}")
    expression, edges = SCALARS[kind]
    db.run(f"DROP TABLE IF EXISTS sorted; CREATE TABLE sorted (id serial, v {kind})")
    db.run(
        f"INSERT INTO sorted (v) SELECT ({expression})::{kind} FROM generate_series(0::bigint, 9000, 30) r"
    )
    for edge in [*edges, None]:
        db.run("INSERT INTO sorted (v) VALUES (%s)", edge)
    export(db, "SELECT * FROM sorted ORDER BY v", out / "f", row_group_size=7, bloom_filter="v")
    table = db.table(out / "f", f"id int, v {kind}")
    for row in [*rng.sample(range(1, 302), 3), *range(302, 302 + len(edges))]:
        for operator in "=", "<", ">=":
            where = f"v {operator} (SELECT v FROM sorted WHERE id = {row})"
            assert printed(db, table, where) == printed(db, "sorted", where)


def test_what_we_write_skips_groups_and_pages(db, out):
    query = "SELECT i, i * 7919 % 100003 AS key, (i * 1e20)::numeric(30,2) AS wide FROM generate_series(1, 100000) i"
    export(db, query, out / "f", row_group_size=50_000, bloom_filter=["key"])
    table = db.table(out / "f")
    for where in "i = 77777", "wide = 77777e20":
        scan = db.scan(f"SELECT * FROM {table} WHERE {where}")
        assert (scan["Row Groups Pruned"], scan["Rows Skipped by Page Index"]) == (1, 30_000)
    assert db.scan(f"SELECT * FROM {table} WHERE key = 7919")["Groups Pruned by Bloom Filter"] == 1


@pytest.mark.parametrize(
    ("value", "encodings"),
    [
        ("i % 5", {"PLAIN", "RLE", "RLE_DICTIONARY"}),
        ("i % 50000", {"PLAIN", "RLE", "RLE_DICTIONARY"}),
        ("i", {"PLAIN", "RLE"}),
        ("md5(greatest(i, 60000)::text)", {"PLAIN", "RLE", "RLE_DICTIONARY"}),
        ("CASE WHEN i > 50000 THEN i % 3 END", {"PLAIN", "RLE", "RLE_DICTIONARY"}),
        ("CASE WHEN i = 7 THEN repeat('x', 3000000) END", {"PLAIN", "RLE"}),
    ],
)
def test_a_dictionary_is_kept_only_where_values_repeat(db, out, value, encodings):
    query = f"SELECT i, {value} AS v FROM generate_series(1, 120000) i"
    export(db, query, out / "f")
    chunks = "SELECT encodings FROM parquet_column_chunks(%s, '{v}')"
    assert set(db.value(chunks, str(out / "f"))) == encodings
    digest = "SELECT sum(hashtext(t::text)) FROM ({}) t"
    assert db.value(digest.format(f"TABLE {db.table(out / 'f')}")) == db.value(digest.format(query))


def test_a_changed_page_fails_its_checksum(db, out):
    export(db, "SELECT 'needle' AS t", out / "f", compression="uncompressed")
    changed = db.save((out / "f").read_bytes().replace(b"needle", b"noodle", 1))
    assert "checksum" in db.error(f"TABLE {db.table(changed)}")[1]


@pytest.mark.parametrize(
    ("numeric_as", "values", "kind", "shown"),
    [
        (None, "1.5, 2.125", "numeric(38,3)", ["1.500", "2.125"]),
        (
            None,
            "1e30, 1.50000000000000",
            "numeric(38,7)",
            ["1" + "0" * 30 + ".0000000", "1.5000000"],
        ),
        ("text", "1.50, 'NaN'", "text", ["1.50", "NaN"]),
        ("double", "1.50, 'NaN'", "double precision", ["1.5", "NaN"]),
        ("DECIMAL(5, 1)", "1.50, -2", "numeric(5,1)", ["1.5", "-2.0"]),
    ],
)
def test_numerics_without_a_scale(db, out, numeric_as, values, kind, shown):
    export(db, f"SELECT unnest(ARRAY[{values}]) AS n", out / "f", numeric_as=numeric_as)
    table = db.table(out / "f")
    assert (db.types(table), db.column(f"SELECT n::text FROM {table}")) == ({"n": kind}, shown)


def test_scales_that_parquet_forbids_are_widened(db, out):
    if db.connection.server_version < 150000:
        pytest.skip("needs PostgreSQL 15")
    export(db, "SELECT 12000::numeric(2,-3) AS a, 0.00012::numeric(2,5) AS b", out / "f")
    table = db.table(out / "f")
    assert db.types(table) == {"a": "numeric(5,0)", "b": "numeric(5,5)"}
    assert db.value(f"SELECT t::text FROM {table} t") == "(12000,0.00012)"


@pytest.mark.parametrize(
    ("query", "options", "code", "words"),
    [
        ("SELECT unnest(ARRAY[1.5, 2.25]) AS n", {"row_group_size": 1}, "22003", "numeric_as"),
        ("SELECT 1.25 AS n", {"numeric_as": "decimal(5,1)"}, "22003", "1.25 as DECIMAL(5,1)"),
        ("SELECT 1e38 AS n", {}, "22003", "numeric_as"),
        ("SELECT 'NaN'::numeric(5,2) AS n", {}, "22003", 'column "n"'),
        ("SELECT timestamp '294276-01-01' AS t", {}, "22008", "294247"),
        ("SELECT '{{1},{2}}'::int[] AS a", {}, "0A000", "several dimensions"),
        ("SELECT '[0:0]={1}'::int[] AS a", {}, "0A000", "does not start at 1"),
        ("SELECT ROW(1, 2) AS r", {}, "0A000", "anonymous record"),
        ("SELECT 1, 2", {}, "42701", "two columns named"),
        ("SELECT", {}, "0A000", "without columns"),
        ("SELECT 1 AS k", {"partition_by": "k"}, "0A000", "without columns"),
        ("SELECT 1 AS a; SELECT 2", {}, "42601", "one statement"),
        ("SELECT 1 FRUM", {"row_group_size": 0}, "22023", "at least one row"),
        ("SELECT 1 +", {}, "42601", "QUERY:  SELECT 1 +"),
        ("SELECT 1 AS a INTO t", {}, "0A000", "must be a SELECT"),
        ("DROP TYPE mood", {}, "0A000", "must be a SELECT"),
        ("SELECT 1 AS a", {"compresion": "zstd"}, "HV00D", 'meant the option "compression"'),
        ("SELECT 1 AS a", {"compression": "lz4"}, "22023", "snappy, gzip, zstd"),
        ("SELECT 1 AS a", {"compression_level": 3}, "22023", "Only gzip and zstd"),
        ("SELECT 1 AS a", {"compression": "gzip", "compression_level": 10}, "22023", "is 9"),
        ("SELECT 1 AS a", {"numeric_as": "decimal(39,0)"}, "22023", "up to 38"),
        ("SELECT 1 AS a", {"file_size_bytes": "big"}, "22023", "invalid size"),
        ("SELECT 1 AS a", {"bloom_filter": ["A"]}, "42703", '"A" in option "bloom_filter"'),
        ("SELECT 1 AS a, 2 AS b", {"partition_by": "a, a"}, "22023", "each column once"),
        ("SELECT 1 AS a", {"partition_by": [1]}, "22023", "list of names"),
        ("SELECT 1 / (90000 - i) FROM generate_series(1, 99999) i", {"file_size_bytes": 9999}, "22012", "zero"),
    ],
)  # fmt: skip
def test_what_cannot_be_written_is_refused_and_leaves_nothing(db, out, query, options, code, words):
    found_code, message = export_error(db, query, out / "f", **options)
    assert (found_code, words in message, files_in(out)) == (code, True, []), message


def test_paths_that_are_refused(db, out):
    os.mkfifo(out / "pipe")
    for path, code in (
        ("relative.parquet", "42602"),
        (out, "42809"),
        (out / "pipe", "42809"),
        (out / "absent/f", "58P01"),
        ("http://127.0.0.1:1/f", "0A000"),
        ("s3://bucket/f", "22023"),
    ):
        assert export_error(db, "SELECT 1", path, overwrite=True)[0] == code, path


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_text_and_names_become_utf8(db, encoding):
    with contextlib.closing(Database(encoding)) as other:
        out = new_directory(other)
        query = """SELECT 'é' AS "ü", ARRAY['ß'] AS list, 'ñ' AS "ö" """
        export(other, query, out, partition_by=["ö"])
        assert db.value(f"SELECT to_jsonb(t) FROM {db.table(out)} t") == {
            "ü": "é",
            "list": ["ß"],
            "ö": "ñ",
        }
        if encoding == "SQL_ASCII":
            assert export_error(other, r"SELECT E'\xe9' AS t", out / "f")[0] == "22021"


def test_partition_values_stay_text_and_stay_inside(db, out):
    values = [
        "../../up",
        "a/b",
        "..",
        "",
        "NULL",
        "null",
        "__HIVE_DEFAULT_PARTITION__",
        None,
        "x=y",
        "%41",
        "a+b c",
        "é*",
    ]
    db.run(
        'CREATE TABLE odd AS SELECT id::int, ".k" FROM unnest(%s) WITH ORDINALITY u(".k", id)',
        values,
    )
    written = export(db, "TABLE odd", out / "set", partition_by=[".k"])
    assert [Path(path).parent.parent for path, _, _ in written] == [out / "set"] * len(values)
    assert (
        db.column(f"""SELECT ".k" FROM {db.table(out / "set", 'id int, ".k" text')} ORDER BY id""")
        == values
    )


def test_many_partitions_each_get_one_file_in_order(db, out):
    query = (
        "SELECT i, i / 8.0 AS n, i % 50 AS k, i % 2 = 0 AS even FROM generate_series(1, 30000) i"
    )
    with db.settings({"work_mem": "64kB"}):
        written = export(db, query, out, partition_by="k, even", row_group_size=1000)
    assert [rows for _, rows, _ in written] == [600] * 50
    assert "k=13/even=false/part-00000.parquet" in files_in(out)
    table = db.table(out, "i int, k int, even bool")
    for k in 1, 13:
        assert db.column(f"SELECT i FROM {table} WHERE k = {k}") == list(range(k, 30001, 50))


def test_files_stay_within_their_size(db, out):
    written = export(db, SERIES.format(100_000), out, file_size_bytes="500kB")
    sizes = [size for _, _, size in written]
    assert sizes == [os.path.getsize(path) for path, _, _ in written]
    assert len(sizes) > 5 and all(350_000 < size <= 512_000 for size in sizes[:-1])
    assert db.column(f"SELECT i FROM {db.table(out)}") == list(range(1, 100_001))


def test_nothing_is_replaced_unless_asked(db, out):
    export(db, "SELECT 1 AS a", out / "f")
    table = db.table(out / "f")
    assert export_error(db, "SELECT 2 AS a", out / "f")[0] == "58P02"
    assert (
        export_error(
            db, "SELECT 1 / (2 - a) AS a FROM generate_series(1, 2) a", out / "f", overwrite=True
        )[0]
        == "22012"
    )
    assert db.run(f"TABLE {table}") == [(1,)]
    export(db, f"SELECT a + 2 AS a FROM {table}", out / "f", overwrite=True)
    assert (db.run(f"TABLE {table}"), files_in(out)) == ([(3,)], ["f"])
    assert (out / "f").stat().st_mode & 0o777 == 0o644


def test_overwrite_removes_only_what_an_earlier_export_left(db, out):
    export(db, SERIES.format(50_000), out, file_size_bytes="300kB")
    export(db, SERIES.format(2), out / "mine.parquet")
    export(db, SERIES.format(3), f"{out}/", overwrite=True)
    assert files_in(out) == ["mine.parquet", "part-00000.parquet"]


def test_a_name_that_is_taken_meanwhile_takes_back_the_other_files(db, out):
    db.run("SELECT pg_advisory_lock(1)")
    query = "SELECT k, CASE WHEN k = 3 THEN pg_advisory_lock(1)::text END AS t FROM generate_series(1, 3) k"
    call = f"""SELECT parquet_export('{query}', '{out}', '{{"partition_by": "k"}}')"""
    with running(db, call) as (_, result):
        wait_until(lambda: len(files_in(out)) == 2)
        assert db.value("SELECT tuples_processed FROM pg_stat_progress_copy") == 2
        assert db.run(f"TABLE {db.table(out, 'k int')}") == []
        export(db, "SELECT 'mine' AS t", out / "k=2/part-00000.parquet")
        db.run("SELECT pg_advisory_unlock(1)")
        assert result.exception().pgcode == "58P02"
    assert files_in(out) == ["k=2/part-00000.parquet"]


@pytest.mark.parametrize("stop", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_stopped_export_leaves_nothing(db, out, stop):
    with running(
        db, f"SELECT parquet_export('SELECT generate_series(1, 1e12)::int8', '{out}/f')"
    ) as (other, result):
        wait_until(lambda: files_in(out))
        db.run(f"SELECT {stop}(%s)", other.get_backend_pid())
        assert result.exception()
    wait_until(lambda: not files_in(out))


@pytest.mark.version_independent
def test_a_file_that_cannot_grow_leaves_nothing():
    with (
        contextlib.closing(Cluster(file_cap=20 << 20)) as cluster,
        contextlib.closing(Database(host=cluster.host)) as db,
    ):
        out = new_directory(db)
        _, message = export_error(db, SERIES.format(700_000), out / "f")
        assert ("could not write file" in message, files_in(out)) == (True, []), message


def test_a_rollback_keeps_a_finished_export(db, out):
    db.run(f"BEGIN; SELECT parquet_export('SELECT 1', '{out}/f'); ROLLBACK")
    assert files_in(out) == ["f"]


def test_the_query_may_have_workers_or_move_rows(db, out):
    db.run("CREATE TABLE source AS SELECT i FROM generate_series(1, 50000) i")
    db.run(
        "CREATE FUNCTION process(int) RETURNS int PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN pg_backend_pid(); END'"
    )
    with db.settings(PARALLEL | {"parallel_leader_participation": "off"}):
        export(db, "SELECT process(i) AS pid, i * interval '1 s' AS t FROM source", out / "f")
    assert db.connection.get_backend_pid() not in db.column(
        f"SELECT DISTINCT pid FROM {db.table(out / 'f')}"
    )
    assert export(db, "DELETE FROM source WHERE i > 5 RETURNING i", out / "g")[0][1] == 49_995
    assert db.value("SELECT count(*) FROM source") == 5


def test_privileges(db, out):
    db.run("CREATE TABLE secret AS SELECT 1 AS a")
    with db.acting_as(db.role("pg_read_server_files")):
        assert "pg_write_server_files" in export_error(db, "SELECT 1", out / "f")[1]
        assert "foreign server" in export_error(db, "SELECT 1", "s3://b/f", "parquet")[1]
    with db.acting_as(db.role("pg_write_server_files")):
        assert "table secret" in export_error(db, "TABLE secret", out / "f")[1]
        export(db, "SELECT 1", out / "f")
    assert files_in(out) == ["f"]
