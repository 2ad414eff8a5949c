"""A lateral unnest() runs on batches, and answers as it does on a heap table."""

import os
import random

import page_encodings as enc
import pytest
from heap_oracle import outcome
from parquet_schema import column, decimal, group, list_of, listed

SEED = os.environ.get("TEST_SEED", "0")
COLUMNS = "id int, note jsonb, tags text[], prices numeric[], sizes smallint[], c holder"
PARALLEL = {"parallel_setup_cost": 0, "parallel_tuple_cost": 0, "min_parallel_table_scan_size": 0}


@pytest.fixture(scope="module")
def tables(db):
    """A foreign table, and a partitioned one whose heap partition has odd arrays. Each has a copy."""
    rng = random.Random(SEED)

    def some(make, most=4):
        if rng.random() < 0.1:
            return None
        return listed([make() if rng.random() < 0.9 else None for _ in range(rng.randrange(most))])

    fields = [
        column("id", "int32"),
        group("note", column("text", "string")),
        list_of("tags", column("element", "string")),
        list_of("prices", decimal("element", enc.FIXED, 38, 2, 16)),
        list_of("sizes", column("element", "int32")),
        group("c", list_of("days", column("element", "date")), column("n", "int32")),
    ]
    rows = [
        {
            "id": i,
            "note": {"text": f"n{i % 7}"},
            "c": {"days": some(lambda: rng.randrange(9)), "n": i},
        }
        | {"tags": some(lambda: f"t{rng.randrange(9)}", 9000 if i % 1000 == 5 else 4)}
        | {"prices": some(lambda i=i: rng.randrange(999) * 10 ** (30 * (i == 77)))}
        | {"sizes": some(lambda: 7) if i != 2999 else listed([70000])}
        for i in range(3000)
    ]
    path = db.write(fields, rows, group_rows=700, encoding=enc.DICTIONARY)
    db.run("CREATE TYPE holder AS (days date[], n int)")
    foreign = db.table(path, COLUMNS)
    db.run(
        f"""CREATE TABLE heap AS SELECT id, note, tags, prices, c FROM {foreign};
        CREATE TABLE parts (LIKE heap) PARTITION BY RANGE (id);
        CREATE FOREIGN TABLE cold PARTITION OF parts FOR VALUES FROM (0) TO (MAXVALUE)
            SERVER parquet OPTIONS (filename '{path}');
        CREATE TABLE hot PARTITION OF parts DEFAULT;
        INSERT INTO hot VALUES (-1, NULL, '{{{{a,b}},{{c,NULL}}}}', '[5:7]={{NaN,1e40,1.50}}', NULL);
        CREATE TABLE parts_heap AS TABLE parts;
        CREATE TABLE labels AS SELECT 't' || n AS tag, n FROM generate_series(1, 5) n; ANALYZE labels"""
    )
    return {"foreign": (foreign, "heap"), "partitioned": ("parts", "parts_heap")}


@pytest.mark.parametrize("kind", ["foreign", "partitioned"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT tag, count(*), sum(id) FROM {}, unnest(tags) tag GROUP BY 1 ORDER BY 1",
        "SELECT id, note, tag, n FROM {} CROSS JOIN LATERAL unnest(tags) WITH ORDINALITY u (tag, n) ORDER BY id, n",
        "SELECT id, tag, n FROM {} LEFT JOIN unnest(tags) WITH ORDINALITY u (tag, n) ON true ORDER BY id, n",
        "SELECT count(*) FROM {} LEFT JOIN unnest(tags) tag ON true WHERE tag IS NULL OR id = 7",
        "SELECT id, tags FROM {}, unnest(tags) tag WHERE md5(tag) < '4' AND tag > 't' || id % 9 AND id % 1000 > 5 ORDER BY id",
        "SELECT price::text, count(*) FROM {}, unnest(prices) price GROUP BY price ORDER BY price",
        "SELECT id, price::text FROM {} LEFT JOIN unnest(prices) price ON true ORDER BY 1, 2",
        "SELECT day, note->>'text', count(*) FROM {}, unnest((c).days) day GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT n, count(*) FROM {}, unnest(tags) u (name), labels WHERE name = tag GROUP BY 1 ORDER BY 1",
        "SELECT n, max(name) FROM {}, unnest(tags) u (name), labels WHERE id = n GROUP BY 1 ORDER BY 1",
        "SELECT tag, sum(price) FROM {}, unnest(tags) tag, unnest(prices) price GROUP BY 1 ORDER BY 1",
        "SELECT n, (SELECT count(*) FROM {}, unnest(tags) t WHERE t = tag AND id > n) FROM labels ORDER BY n",
    ],
)
def test_answers(db, tables, kind, query):
    table, heap = tables[kind]
    for settings in {}, PARALLEL:
        with db.settings(settings):
            assert str(outcome(db, query, table)) == str(db.run(query.replace("{}", heap)))
            assert "Parquet Unnest" in str(db.nodes(query.replace("{}", table), "VERBOSE"))


@pytest.mark.parametrize(
    "joined",
    [
        "LEFT JOIN unnest(tags) u ON u > 't3'",
        "LEFT JOIN unnest(tags) u ON length(u) = id",
        "JOIN unnest(tags) u ON random() < 2 AND length(u) + random() > 0",
        ", unnest(tags, prices) v (u, p)",
        ", unnest(ARRAY[note]) u",
    ],
)
def test_other_forms_stay_with_postgresql(db, tables, joined):
    table, heap = tables["foreign"]
    query = f"SELECT count(*), count(u) FROM {{}} {joined}"
    assert outcome(db, query, table) == db.run(query.replace("{}", heap))


def test_an_element_that_does_not_fit_fails_only_if_its_row_is_wanted(db, tables):
    query = f"SELECT max(size) FROM {tables['foreign'][0]}, unnest(sizes) size WHERE id < "
    assert db.value(query + "2999") == 7
    assert db.error(query + "3000")[0] == "22003"
