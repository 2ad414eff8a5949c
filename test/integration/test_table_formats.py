"""What Delta Lake and Iceberg tables have in common: queries, snapshots, paths and commands."""

import random

import pytest
from conftest import NUMBERS, PARALLEL, SEED
from delta_tables import DeltaTable, ids, metadata, trips_table
from delta_tables import field as delta_field
from iceberg_tables import IcebergTable, field, upload
from minio_server import REGION

COLUMNS = {"id": "long", "n": "long", "x": "double", "s": "string", "part": "string"}
DECLARED = "id bigint, n bigint, x float8, s text, part text"
QUERIES = [
    "SELECT * FROM @ WHERE {qual}",
    "SELECT count(*) FROM @",
    "SELECT count(*) FROM @ WHERE {qual}",
    "SELECT part, count(n), sum(n), count(DISTINCT s) FROM @ WHERE {qual} GROUP BY part",
    "SELECT min(id), max(id), max(x), min(s) FROM @ WHERE {qual}",
    "SELECT max(id) FROM @",
    "SELECT id FROM @ WHERE {qual} ORDER BY id DESC LIMIT 7",
    "SELECT x FROM @ ORDER BY x DESC NULLS LAST LIMIT 3",
    "SELECT n, id FROM @ ORDER BY n NULLS FIRST, id LIMIT 5",
    "SELECT a.id, b.s FROM (SELECT * FROM @ WHERE {qual}) a JOIN @ b ON b.id = a.n",
    "SELECT g, (SELECT s FROM @ WHERE id = g * 397) FROM generate_series(1, 12) g",
]


@pytest.fixture
def root(db):
    return db.directory / f"table{next(NUMBERS)}"


def random_rows(rng, number):
    def some(value):
        return None if rng.random() < null_share else value

    null_share, part = rng.choice([0, 0, 0.2, 1]), rng.choice(["a", "b", "é", None])
    return [
        {
            "id": i,
            "n": some(number * 300 + rng.randrange(900)),
            "x": some(float("nan") if rng.random() < 0.002 else number + rng.random()),
            "s": some(f"{'abcdéf'[number % 6]}{rng.randrange(30)}"),
            "part": part,
        }
        for i in range(number * 1000, number * 1000 + rng.choice([1, 300, 1000]))
    ]


def random_places(rng, count):
    share = rng.choice([0.01, 0.5, 1])
    return sorted({0, count - 1} | {i for i in range(count) if rng.random() < share})


def random_layout(rng):
    return {"group_rows": rng.choice([130, 5000]), "page_entries": 50, "page_index": True}


def random_delta(root, rng):
    table, live = DeltaTable(root, COLUMNS, ["part"]), []
    for number in range(10):
        rows = random_rows(rng, number)
        action = table.append(rows, {"part": rows[0]["part"]}, **random_layout(rng))
        places = random_places(rng, len(rows)) if number % 3 else []
        if places:
            table.delete(action, places, kind=rng.choice("iu"), as_runs=rng.random() < 0.5)
        live += [row for i, row in enumerate(rows) if i not in places]
    return live


def random_iceberg(root, rng):
    fields = [field(i + 1, *item) for i, item in enumerate(COLUMNS.items())]
    table, live = IcebergTable(root, fields, [(5, "identity", "string")]), []
    for number in range(10):
        rows = random_rows(rng, number)
        part = rows[0]["part"]
        entry = table.append(rows, [part], **random_layout(rng))
        places = random_places(rng, len(rows)) if number % 3 else []
        live += [row for i, row in enumerate(rows) if i not in places]
        if places:
            table.commit(
                rng.choice([table.vector(entry, places), table.positions((entry, places))])
            )
        else:
            keys = {rng.choice(rows)["s"] for _ in range(5)}
            table.commit(table.keys([{"s": key} for key in keys], [part]))
            live = [row for row in live if row["part"] != part or row["s"] not in keys]
    return live


def random_qual(rng):
    tests = [
        f"id {rng.choice(['=', '<', '>='])} {rng.randrange(10_000)}",
        f"n BETWEEN {(low := rng.randrange(4000))} AND {low + 200}",
        f"x {rng.choice('<>')} {rng.randrange(12)}",
        f"s IN ('a{rng.randrange(30)}', 'é{rng.randrange(30)}')",
        f"upper(part) = '{rng.choice('AB')}'",
        f"{rng.choice(list(COLUMNS))} IS {rng.choice(['', 'NOT'])} NULL",
    ]
    return f" {rng.choice(['AND', 'OR'])} ".join(rng.sample(tests, rng.choice([1, 1, 2])))


@pytest.mark.parametrize("place", ["disk", "bucket"])
@pytest.mark.parametrize("write", [random_delta, random_iceberg])
def test_queries_agree_with_a_heap_table(db, root, request, write, place):
    rng, heap = random.Random(f"{SEED} {place}"), f"heap{next(NUMBERS)}"
    live = write(root, rng)
    db.run(f"CREATE TABLE {heap} ({DECLARED})")
    db.run(
        f"INSERT INTO {heap} VALUES {', '.join(['%s'] * len(live))}",
        *(tuple(r.values()) for r in live),
    )
    if place == "bucket":
        minio = request.getfixturevalue("minio")
        server = db.server(minio.keys, endpoint=minio.endpoint, region=REGION)
        table = db.table(upload(minio, root, f"{minio.bucket()}/t"), server=server)
    else:
        table = db.table(root)
    seen = dict.fromkeys(["Deleted Rows Skipped", "Files Pruned", "Workers Launched"], 0)
    for settings in {}, PARALLEL:
        with db.settings(settings):
            for query in QUERIES * (2 if place == "disk" else 1):
                query = query.format(qual=random_qual(rng))
                found, wanted = (db.run(query.replace("@", name)) for name in (table, heap))
                assert sorted(map(str, found)) == sorted(map(str, wanted)), query
            for node in db.nodes(f"SELECT sum(n) FROM {table} WHERE id >= 1000"):
                seen = {key: count + node.get(key, 0) for key, count in seen.items()}
    assert all(seen.values()), seen


def files_opened(db, query):
    count = "SELECT files_opened FROM parquet_session_stats"
    before = db.value(count)
    db.run(query)
    return db.value(count) - before


def test_only_files_that_can_matter_are_opened(db, root):
    table = DeltaTable(root, {"id": "long"})
    table.commit(*(table.file(ids(i, i + 10)) for i in range(0, 2000, 10)))
    name = db.table(root)
    db.run(f"PREPARE best AS SELECT id FROM {name} ORDER BY id DESC LIMIT 2; EXECUTE best")
    assert files_opened(db, "EXECUTE best") == 1
    for path in set(root.glob("*.parquet")) - {root / "part-12.parquet"}:
        path.unlink()
    assert db.column(f"SELECT id FROM {name} WHERE id = 123") == [123]
    scan = db.scan(f"SELECT id FROM {name} WHERE id = 123")
    assert (scan["Files Total"], scan["Files Pruned"]) == (200, 199)
    assert (
        db.error(f"SELECT * FROM {db.table(root, use_statistics='false')} WHERE id = 123")[0]
        == "58P01"
    )


@pytest.mark.parametrize("cache_size", ["0", "256MB"])
def test_a_statement_keeps_its_snapshot(db, root, cache_size):
    table = trips_table(root)
    name, twin = db.table(root), db.table(root)
    with db.settings({"parquet_fdw.snapshot_cache_size": cache_size}):
        db.run(f"PREPARE p{name} AS SELECT count(*) FROM {name}; EXECUTE p{name}")
        db.run(f"BEGIN; DECLARE c CURSOR FOR SELECT id FROM {name} UNION ALL SELECT id FROM {twin}")
        db.run("FETCH 1 FROM c")
        table.append(ids(300, 305))
        assert db.value(f"EXECUTE p{name}") == 295
        assert len(db.run("FETCH ALL FROM c")) == 2 * 290 - 1
        db.run("COMMIT")
    kept = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'parquet_fdw snapshot'"
    assert db.value(kept) == 0 if cache_size == "0" else db.value(kept) > 0


def test_a_repeated_query_reads_no_metadata(db, root, minio, proxy):
    trips_table(root / "delta")
    IcebergTable(root / "iceberg", [field(1, "id", "long")]).append(ids(0, 5))
    bucket = upload(minio, root, minio.bucket())
    server = db.server(minio.keys, endpoint=proxy.url, region=REGION)
    for folder, rows in ("delta", 290), ("iceberg", 5):
        name = db.table(f"{bucket}/{folder}", server=server)
        assert any(r.path.endswith(".json") for r in proxy.take_requests())
        assert db.value(f"SELECT count(*) FROM {name}") == rows
        assert not any(r.path.endswith((".json", ".avro")) for r in proxy.take_requests())
    # The cache does not serve a role whose keys are refused.
    other = db.server(minio.keys | {"secret_access_key": "x"}, endpoint=proxy.url, region=REGION)
    assert db.error(f"SELECT * FROM {db.table(f'{bucket}/delta', 'id int', other)}")[0] == "42501"


def test_a_table_that_is_made_again_is_read_again(db, root):
    name = db.table(trips_table(root).root)
    root.rename(f"{root}.old")
    table = DeltaTable(root, {"id": "long"})
    for i in range(3):
        table.append(ids(i, i + 1))
    assert db.column(f"SELECT id FROM {name}") == [0, 1, 2]


@pytest.mark.parametrize("spelling", ["{}/f", "file://{}/f", "../{name}/f", "a/%2E%2E/../{name}/f"])
def test_paths_outside_the_table(db, root, minio, spelling):
    outside = trips_table(root / "outside").root
    (outside / "part-1.parquet").rename(outside / "f")
    table = DeltaTable(root / "t", {"id": "long"})
    (table.root / "a").mkdir()
    table.commit({"add": {"path": spelling.format(outside, name="outside")}})
    name = db.table(table.root)
    assert db.value(f"SELECT count(*) FROM {name}") == 100
    db.run(f"ALTER FOREIGN TABLE {name} OWNER TO {db.role()}")
    code, text = db.error(f"SELECT count(*) FROM {name}")
    assert (code, "pg_read_server_files" in text) == ("42501", True)
    if "{}" in spelling:
        server = db.server(minio.keys, endpoint=minio.endpoint, region=REGION)
        remote = db.table(upload(minio, table.root, minio.bucket()), "id int", server)
        assert db.error(f"SELECT * FROM {remote}")[0] == "42501"


def test_metadata_cannot_name_a_web_address(db, root, proxy):
    DeltaTable(root, {"id": "long"}).commit({"add": {"path": f"{proxy.url}/f"}})
    assert db.error(f"SELECT * FROM {db.table(root, 'id int')}")[0] == "42501"
    assert proxy.take_requests() == []


def test_other_commands(db, root):
    table = trips_table(root / "trips")
    IcebergTable(root / "empty", [field(1, "price", "decimal(9, 2)")])
    trips_table(root / "future").commit({"protocol": {"minReaderVersion": 9}})
    (root / "hudi/.hoodie").mkdir(parents=True)
    (root / "hudi/.hoodie/x").touch()
    _, warnings = db.messages(
        "CREATE SCHEMA lake; IMPORT FOREIGN SCHEMA x FROM SERVER parquet INTO lake OPTIONS (filename %s)",
        str(root),
    )
    assert ["version 9" in warnings[0], "Hudi" in warnings[1], len(warnings)] == [True, True, 2]
    assert db.types("lake.empty") == {"price": "numeric(9,2)"}
    assert (
        db.value("SELECT min((p->>'id')::int) FROM parquet_peek(%s, 999) p", str(table.root)) == 10
    )
    assert db.value("SELECT sum(num_rows) FROM parquet_table_files('lake.trips')") == 300
    db.run("CREATE TABLE copied (n int); COPY copied FROM %s (FORMAT parquet)", str(table.root))
    assert db.run("SELECT min(n), count(*) FROM copied") == [(10, 290)]
    db.run("ALTER FOREIGN TABLE lake.trips ADD CHECK (id >= 10)")
    assert db.run("SELECT * FROM parquet_verify('lake.trips')") == []
    table.commit(metadata([delta_field("id", "long"), delta_field("tip", "double")]))
    assert db.run("SELECT column_name, action FROM parquet_refresh('lake.trips')") == [
        ("tip", "added")
    ]
    assert (
        db.value(f"SELECT count(*) FROM {db.table(f'{table.root}/*.parquet', format='parquet')}")
        == 300
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"version": "1", "as_of": "2026-01-01"}, "cannot be used together"),
        ({"catalog_table": "a.b"}, "cannot be used together"),
        ({"as_of": "soon"}, '"as_of"'),
        ({"as_of": "infinity"}, '"as_of"'),
        ({"format": "hudi"}, "auto, parquet, delta, iceberg"),
        ({"partition_time_zone": "Atlantis"}, "time zone"),
        ({"format": "delta", "writable": "true"}, "writable"),
    ],
)
def test_invalid_options(db, root, options, words):
    with pytest.raises(db.connection.DataError, match=words):
        db.table(root, "id int", **options)


def test_a_plain_folder_is_no_table_with_versions(db, root):
    for options in {"version": "1"}, {"format": "delta"}, {"format": "iceberg"}:
        root.mkdir(exist_ok=True)
        assert db.error(f"SELECT * FROM {db.table(root, 'id int', **options)}")[0] == "42809"
    assert db.error("SELECT parquet_table_history(%s)", db.table(root, "id int"))[0] == "42809"
    writable = db.table(trips_table(root / "t").root, "id bigint", writable="true")
    assert db.error(f"INSERT INTO {writable} VALUES (1)")[0] == "0A000"
