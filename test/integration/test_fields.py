"""Fields of nested columns read only their own leaves, prune, and are computed by kernels."""

import os
import random

import page_encodings as enc
import pytest
from heap_oracle import outcome
from minio_server import REGION
from parquet_schema import REQUIRED, VARIANT, column, group, list_of, listed, map_of, mapped
from random_nested import METADATA, variant_bytes

SEED = os.environ.get("TEST_SEED", "0")
GROUPS, GROUP_ROWS = 10, 200
NOISE_BYTES = 400


def shredded(name, kind):
    return group(name, column("value", "binary"), column("typed_value", kind), repetition=REQUIRED)


def noise():
    return column("noise", "string")


FIELDS = [
    column("id", "int32"),
    group(
        "ctx",
        noise(),
        column("os", "string"),
        column("n", "int64"),
        column("score", "double"),
        column("seen", "timestamp_us"),
        group("geo", column("city", "string"), noise()),
    ),
    map_of("props", column("value", "string")),
    list_of("tags", column("element", "string")),
    list_of("items", group("element", column("sku", "string"), column("n", "int32"), noise())),
    group(
        "v",
        column("metadata", "binary", REQUIRED),
        column("value", "binary"),
        group("typed_value", shredded("a", "string"), shredded("noise", "string")),
        logical=VARIANT,
    ),
]
COLUMNS = """id int, ctx jsonb, props jsonb, tags text[], items jsonb, v jsonb,
    c context OPTIONS (column_name 'ctx'), basket item[] OPTIONS (column_name 'items')"""


def event(rng, i):
    """In each row group, the values have a number of their own."""
    n, filler = 10 + i // GROUP_ROWS, rng.randbytes(NOISE_BYTES // 2).hex()

    def maybe(value):
        return value if rng.random() < 0.9 else None

    context = {"noise": filler, "os": maybe(f"os{n}"), "n": maybe(n), "score": n + 0.5}
    context |= {"seen": n * 86400 * 10**6, "geo": maybe({"city": f"city{n}", "noise": filler})}
    return {
        "id": i,
        "ctx": maybe(context),
        "props": maybe(mapped(rng.sample([("plan", f"p{n}"), ("ab", f"p{n}x"), ("c", None)], 2))),
        "tags": maybe(listed([maybe(f"t{n}-{rng.randrange(3)}") for _ in range(rng.randrange(4))])),
        "items": maybe(
            listed(
                [maybe({"sku": f"s{n}", "n": j, "noise": filler}) for j in range(rng.randrange(3))]
            )
        ),
        "v": maybe(
            {
                "metadata": METADATA,
                "value": variant_bytes({"b": n}),
                "typed_value": {
                    "a": {"typed_value": maybe(f"a{n}")},
                    "noise": {"typed_value": filler},
                },
            }
        ),
    }


@pytest.fixture(scope="module")
def path(db):
    rng = random.Random(SEED)
    db.run(
        """CREATE TYPE place AS (city text, noise text); CREATE TYPE item AS (sku text, n int, noise text);
        CREATE TYPE context AS (noise text, os varchar(9), n numeric, score float8, geo place, absent int);
        CREATE TABLE systems AS SELECT 'os1' || n AS name, n FROM generate_series(3, 4) n; ANALYZE systems"""
    )
    rows = [event(rng, i) for i in range(GROUPS * GROUP_ROWS)]
    return db.write(FIELDS, rows, group_rows=GROUP_ROWS)


@pytest.fixture(scope="module")
def events(db, path):
    table = db.table(path, COLUMNS, read_mode="range")
    db.run(f"CREATE TABLE heap AS TABLE {table}")
    return table


def checked_scan(db, query, table):
    """The scan of a query that has the heap's answer, and that reads none of the noise."""
    assert outcome(db, query, table) == db.run(query.replace("{}", "heap")) != []
    scan = db.scan(query.replace("{}", table), "ANALYZE, VERBOSE")
    kept_rows = (GROUPS - scan["Row Groups Pruned"]) * GROUP_ROWS
    assert scan["Bytes Read"] < 30_000 + kept_rows * NOISE_BYTES / 2
    return scan


PRUNING = [
    *(
        "ctx->>'os' = 'os13'",
        "ctx #>> '{geo,city}' = 'city13'",
        "ctx->'geo'->>'city' LIKE 'city13%'",
    ),
    *(
        "ctx['os'] #>> ARRAY[]::text[] IN ('os13', 'x')",
        "ctx->>'n' = '13'",
        "(ctx->>'n')::int = 13",
    ),
    *("(ctx->>'score')::float8 = 13.5", "(ctx->>'seen')::date = '1970-01-14'"),
    *("""ctx @> '{"os": "os13"}'""", """ctx @> '{"n": 13, "geo": {"city": "city13"}}'"""),
    *(
        """ctx @> '{"score": 13.5}'""",
        """ctx->'geo' @> '{"city": "city13"}' OR ctx @> '{"n": 99}'""",
    ),
    *("props->>'plan' = 'p13'", """props @> '{"plan": "p13"}'""", "v->>'a' = 'a13'"),
    *("'t13-1' = ANY(tags)", "tags @> '{t13-1,t13-2}'", "tags && '{t13-1,x}'", "tags[2] = 't13-0'"),
    *("items->0->>'sku' = 's13'", """items @> '[{"sku": "s13"}]'""", "basket[1].sku = 's13'"),
    *("(c).os = 'os13'", "(c).n = 13", "((c).geo).city = 'city13'"),
]
OTHERS = [
    *(
        "ctx IS NULL",
        "ctx->'geo' IS NOT NULL",
        "ctx ? 'os'",
        "props ? 'plan'",
        "props ?& '{plan,c}'",
    ),
    *("v IS NULL", "v ? 'a'", "v->>'b' = '13'", """v @> '{"b": 13}'""", "ctx->>'absent' IS NULL"),
    *("cardinality(tags) = 2", "array_length(tags, 1) IS NULL", "jsonb_array_length(items) = 2"),
    *("cardinality(basket) = 0", "'t13-1' <> ALL(tags)", "'t1' || id % 9 || '-1' = ANY(tags)"),
    *("items->-1->>'n' = '1'", "(c).absent IS NULL", """NOT ctx @> '{"os": "os13"}'"""),
]


@pytest.mark.parametrize("qual", PRUNING + OTHERS)
def test_quals(db, events, qual):
    scan = checked_scan(db, f"SELECT count(*), sum(id) FROM {{}} WHERE {qual}", events)
    assert scan["Values Computed Row by Row"] == 0 and "Row by Row" not in scan
    assert scan["Row Groups Pruned"] == (GROUPS - 1 if qual in PRUNING else 0) or qual in OTHERS
    checked_scan(db, f"SELECT id FROM {{}} WHERE {qual} ORDER BY id", events)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ctx->>'os', sum((ctx->>'n')::int), max((ctx->>'score')::float8) FROM {} GROUP BY 1 ORDER BY 1",
        "SELECT (c).os, props->>'plan', v->>'a', count(*) FROM {} GROUP BY ROLLUP (1, 2, 3) ORDER BY 1, 2, 3, 4",
        "SELECT sum((ctx->'score')::float8) FROM {} WHERE ctx IS NOT NULL",
        "SELECT s.n, ctx #>> '{geo,city}', count(*) FROM {} JOIN systems s ON name = ctx->>'os' GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT name, sum((ctx->>'score')::float8) FROM systems LEFT JOIN {} ON name = (c).os GROUP BY 1 ORDER BY 1",
    ],
)
def test_grouping_and_joining(db, events, query):
    scan = checked_scan(db, query, events)
    assert scan["Values Computed Row by Row"] == 0
    if "JOIN" in query:
        assert scan["Row Groups Pruned"] == GROUPS - 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, ctx->'os', ctx->'geo'->'city', items->1->'n', v->'a', (c).n FROM {} ORDER BY id",
        "SELECT id, rank() OVER (PARTITION BY ctx->>'os' ORDER BY (c).score, id) FROM {} ORDER BY id",
        "SELECT jsonb_agg(ctx->'n' ORDER BY id) FROM {} HAVING min(ctx->>'os') > ''",
        "SELECT id, part FROM {}, regexp_split_to_table(ctx->>'os', 's') part ORDER BY 1, 2",
        """SELECT id FROM {} WHERE items @> '[{"sku": "s13", "n": 1}]' AND ctx @> '{"os": null}' IS NOT NULL ORDER BY id""",
    ],
)
def test_postgresql_gets_only_the_leaves_that_it_needs(db, events, query):
    checked_scan(db, query, events)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT e::text, ctx->>'os' FROM {} e WHERE ctx->>'n' = '13' ORDER BY id",
        "SELECT ctx, ctx->>'os', count(*) FROM {} GROUP BY ctx ORDER BY 1",
        "SELECT ctx->'geo', ctx->'geo'->>'city', count(*) FROM {} GROUP BY ctx->'geo' ORDER BY 1",
        "SELECT id, ctx->>'os', ctx->>(CASE WHEN id > 5 THEN 'noise' END) FROM {} ORDER BY id",
        "SELECT id, ctx->>'os', (SELECT ctx->>name FROM (VALUES ('noise')) k (name) OFFSET 0) FROM {} ORDER BY id",
        "SELECT count(*) FILTER (WHERE c IS NULL), count(*) FILTER (WHERE (c).geo IS NOT NULL) FROM {}",
    ],
)
def test_a_use_of_the_whole_value_gets_all_of_it(db, events, query):
    assert outcome(db, query, events) == db.run(query.replace("{}", "heap"))


def test_a_function_of_a_field_runs_once_for_each_value(db, events):
    scan = checked_scan(
        db, "SELECT md5(ctx->>'os'), count(*) FROM {} GROUP BY 1 ORDER BY 1", events
    )
    assert scan["Values Computed Row by Row"] == GROUPS


def test_top_n_by_a_field(db, events):
    query = "SELECT id FROM {} ORDER BY (ctx->>'n')::int DESC NULLS LAST, id LIMIT 3"
    assert checked_scan(db, query, events)["Row Groups Pruned"] == GROUPS - 1


def test_keys_and_values_may_be_parameters_of_a_generic_plan(db, events):
    with db.settings({"plan_cache_mode": "force_generic_plan"}):
        db.run(
            f"PREPARE counted AS SELECT count(*) FROM {events} WHERE ctx->>$1 = $2 AND ctx @> $3"
        )
        for arguments, qual in [
            ("'os', 'os13', '{\"n\": 13}'", "ctx->>'os' = 'os13' AND ctx->>'n' = '13'"),
            ("'n', '14', '{\"score\": 14.5}'", "ctx->>'n' = '14'"),
        ]:
            assert db.value(f"EXECUTE counted({arguments})") == db.value(
                f"SELECT count(*) FROM heap WHERE {qual}"
            )
            assert db.scan(f"EXECUTE counted({arguments})")["Row Groups Pruned"] == GROUPS - 1


def test_partitions(db, path, events):
    db.run(
        f"""CREATE TABLE parts (id int, ctx jsonb) PARTITION BY RANGE (id);
        CREATE TABLE hot PARTITION OF parts DEFAULT; INSERT INTO hot VALUES (-1, '{{"os": 5}}');
        CREATE FOREIGN TABLE cold PARTITION OF parts FOR VALUES FROM (0) TO (9999)
            SERVER parquet OPTIONS (filename '{path}', read_mode 'range')"""
    )
    query = "SELECT ctx->>'os', sum((ctx->>'n')::int) FROM {} GROUP BY 1 ORDER BY 1"
    assert outcome(db, query, "parts") == [("5", None), *outcome(db, query, "heap")]
    scan = db.scan(query.replace("{}", "parts"), "ANALYZE, VERBOSE")
    assert scan["Values Computed Row by Row"] == 0
    assert scan["Bytes Read"] < GROUPS * GROUP_ROWS * NOISE_BYTES / 4


def test_bloom_filters_and_pages_of_a_field(db):
    fields = [
        group("ctx", column("user", "int64"), column("seq", "int32")),
        list_of("tags", column("element", "string")),
    ]
    rows = [
        {"ctx": {"user": i * 7919 % 4001, "seq": i}, "tags": listed([f"t{i * 7919 % 4001}"])}
        for i in range(4000)
    ]
    table = db.table(
        db.write(fields, rows, group_rows=400, page_entries=50, page_index=True, bloom=True)
    )
    for qual in (
        """ctx @> '{"user": 2000}'""",
        "(ctx->>'user')::bigint = 2000",
        "'t2000' = ANY(tags)",
    ):
        assert (
            db.scan(f"SELECT ctx->>'seq' FROM {table} WHERE {qual}")[
                "Groups Pruned by Bloom Filter"
            ]
            >= 8
        )
    assert (
        db.scan(f"SELECT count(*) FROM {table} WHERE (ctx->>'seq')::int = 7")[
            "Rows Skipped by Page Index"
        ]
        == 350
    )


def test_a_variant_is_not_pruned_by_its_shredded_values_alone(db):
    fields = [column("metadata", "binary", REQUIRED), group("typed_value", shredded("a", "string"))]
    values = [
        {"typed_value": "x"},
        {"value": variant_bytes(7)},
        {"typed_value": "x"},
        {"typed_value": "y"},
    ]
    rows = [{"metadata": METADATA, "typed_value": {"a": value}} for value in values]
    path = db.write(
        group("v", *fields, logical=VARIANT),
        rows,
        group_rows=2,
        bloom=True,
        encoding=enc.DICTIONARY,
    )
    query = f"SELECT count(*) FROM {db.table(path)} WHERE v->>'a' = '7'"
    assert (db.value(query), db.scan(query)["Row Groups Pruned"]) == (1, 1)


def test_fields_of_one_name(db):
    field = group("s", column("x", "int32"), column("y", "int32"), column("x", "int32"))
    table = db.table(db.write(field, [{"x": 1, "y": 2}]), flatten_structs="true")
    assert db.types(table) == {"s": "jsonb"}
    assert db.run(f"SELECT max(s->>'x_2'), max(s->>'y') FROM {table} WHERE s ? 'x_2'") == [
        ("1", "2")
    ]


def test_a_column_for_a_maps_key(db, path, events):
    table = db.table(path, "id int, plan varchar OPTIONS (column_name 'props.plan')")
    query = "SELECT id, {} FROM {} ORDER BY id"
    assert db.run(query.format("plan", table)) == db.run(query.format("props->>'plan'", "heap"))
    assert db.scan(f"SELECT id FROM {table} WHERE plan = 'p13'")["Row Groups Pruned"] == GROUPS - 1


def test_keys_with_dots_numbers_and_nested_values(db):
    fields = [
        map_of("m", column("value", "int32")),
        group(
            "s",
            map_of("by_id", group("value", list_of("tags", column("element", "string"))), "int32"),
        ),
    ]
    rows = [
        {
            "m": mapped([("a.b", 1), ("a", 2), ("a.b", 3)]),
            "s": {"by_id": mapped([(7, {"tags": listed(["x"])})])},
        },
        {
            "m": mapped([("A", 4)]),
            "s": {"by_id": mapped([(8, {"tags": listed(["y"])}), (7, None)])},
        },
        {},
    ]
    columns = """dotted text OPTIONS (column_name 'm.a.b'), a int OPTIONS (column_name 'M.a'),
        whole jsonb OPTIONS (column_name 's.by_id.7'), tags text[] OPTIONS (column_name 's.by_id.7.tags')"""
    table = db.table(db.write(fields, rows), columns)
    assert db.run(f"TABLE {table}") == [("3", 2, {"tags": ["x"]}, ["x"]), (None,) * 4, (None,) * 4]
    assert db.value(f"SELECT count(*) FROM {table} WHERE 'x' = ANY(tags) AND whole ? 'tags'") == 1


def test_a_column_for_a_field_of_each_element(db, path, events):
    table = db.table(
        path, "id int, skus text[] OPTIONS (column_name 'items.sku')", read_mode="range"
    )
    skus = "CASE WHEN basket IS NOT NULL THEN ARRAY(SELECT sku FROM unnest(basket)) END"
    assert db.run(f"TABLE {table} ORDER BY id") == db.run(
        f"SELECT id, {skus} FROM heap ORDER BY id"
    )
    assert db.scan(f"TABLE {table}")["Bytes Read"] < GROUPS * GROUP_ROWS * NOISE_BYTES / 4
    assert (
        db.scan(f"SELECT id FROM {table} WHERE 's13' = ANY(skus)")["Row Groups Pruned"]
        == GROUPS - 1
    )
    absent = db.table(
        path, "x text[] OPTIONS (column_name 'items.absent')", missing_columns="error"
    )
    assert db.error(f"TABLE {absent}")[0] == "42703"


def test_flatten_structs(db, path, events):
    table = db.table(path, flatten_structs="true")
    assert db.types(table) == {
        "id": "integer",
        **dict.fromkeys(["ctx.noise", "ctx.os", "ctx.geo.city", "ctx.geo.noise"], "text"),
        **{
            "ctx.n": "bigint",
            "ctx.score": "double precision",
            "ctx.seen": "timestamp without time zone",
        },
        **{"props": "jsonb", "tags": "text[]", "items": "jsonb", "v": "jsonb"},
    }
    assert db.run(f'SELECT "ctx.geo.city", "ctx.n" FROM {table} ORDER BY id') == db.run(
        "SELECT ctx #>> '{geo,city}', (ctx->>'n')::int FROM heap ORDER BY id"
    )


def test_a_field_of_a_remote_file_takes_the_requests_of_a_flat_column(db, minio, path, events):
    server = db.server(minio.keys, endpoint=minio.endpoint, region=REGION)
    with open(path, "rb") as file:
        url = minio.bucket({"f": file.read()}) + "/f"
    table = db.table(
        url, "ctx jsonb, os text OPTIONS (column_name 'ctx.os')", server, read_mode="range"
    )
    db.run(f"SELECT count(*) FROM {table}")
    flat, field = (
        db.scan(f"SELECT {os_} FROM {table} WHERE {os_} > 'os12'") for os_ in ("os", "ctx->>'os'")
    )
    assert (field["Requests"], field["Bytes Read"]) == (flat["Requests"], flat["Bytes Read"])
