"""PostgreSQL computes the functions that have no kernel, as seldom as can be, and EXPLAIN says so."""

import os
import random

import page_encodings as enc
import pytest
from heap_oracle import outcome
from parquet_schema import column

SEED = os.environ.get("TEST_SEED", "0")
ROWS, PAGES = 20000, 300


@pytest.fixture(scope="module", params=[enc.PLAIN, enc.DICTIONARY], ids=["plain", "dictionary"])
def visits(db, request):
    rng = random.Random(SEED)
    fields = [column("id", "int32"), column("url", "string"), column("token", "string")]
    rows = [
        {"id": i, "url": f"https://shop/{rng.randrange(PAGES)}/x", "token": f"token-{i}"}
        for i in range(ROWS)
    ]
    table = db.table(db.write(fields, rows, group_rows=1000, encoding=request.param))
    db.run(f"DROP TABLE IF EXISTS heap; CREATE TABLE heap AS TABLE {table}")
    return table


def computed(db, query, table):
    assert outcome(db, query, table) == outcome(db, query, "heap") != []
    return db.scan(query.replace("{}", table), "ANALYZE, VERBOSE")["Values Computed Row by Row"]


@pytest.mark.parametrize(
    "query",
    [
        r"SELECT regexp_replace(url, '^.*/(\d)\d*/x$', '\1'), count(*) FROM {} GROUP BY 1 ORDER BY 1",
        "SELECT count(*) FROM {} WHERE url ~* '/1.*X'",
        "SELECT id FROM {} WHERE md5(url) < '1' ORDER BY id",
    ],
)
def test_each_distinct_value_is_computed_once(db, visits, query):
    assert 0 < computed(db, query, visits) <= PAGES


def test_values_that_never_repeat(db, visits):
    assert computed(db, "SELECT max(md5(token)) FROM {}", visits) == ROWS


def test_a_row_scan_soon_leaves_them_to_the_check_that_postgresql_makes_anyway(db):
    table = db.table(db.write(column("id", "int32"), range(ROWS)))
    scan = db.scan(f"SELECT id FROM {table} WHERE md5(id::text) < '1'", "ANALYZE, VERBOSE")
    assert scan["Values Computed Row by Row"] < ROWS / 3


def test_a_full_cache_keeps_what_it_has(db, visits):
    with db.settings({"work_mem": "64kB", "hash_mem_multiplier": "1"}):
        count = computed(db, "SELECT max(md5(repeat(url, 1)) || repeat(url, 20)) FROM {}", visits)
    assert PAGES < count < ROWS * 0.9


def test_text_that_a_match_requires_is_sought_first(db, visits):
    assert computed(db, r"SELECT count(*) FROM {} WHERE token ~ 'n-777\d+'", visits) == 11
    assert computed(db, r"SELECT count(*) FROM {} WHERE token ~ 'n\-777$'", visits) == 0
    assert db.error(f"SELECT count(*) FROM {visits} WHERE token ~ 'nowhere('")[0] == "2201B"


def test_random_regular_expressions(db):
    rng = random.Random(SEED)
    texts = ["".join(rng.choices("aabbä.(|]\n1", k=rng.randrange(7))) for _ in range(400)]
    table = db.table(db.write(column("t", "string"), texts))
    db.run(f"CREATE TABLE texts AS TABLE {table}")
    pieces = [
        *"aaaabbbä1.^$*+?()|]{}",
        "{0}",
        "{0,2}",
        "{,1}",
        "[ab]",
        "[^a]",
        "[]a]",
        "[(|]",
        r"[\]]",
    ]
    pieces += [r"\.", r"\(", r"\|", r"\d", r"\x61", r"\141", r"\n", "(?i)", "(?:", "(?!a)", "(?#a)"]
    pieces += ["[[:alpha:]]", "***=", "(a|b)", r"\1", "*?"]
    matched = 0
    for _ in range(1500):
        pattern = "".join(rng.choices(pieces, k=rng.randrange(1, 6))).replace("{}", "{ }")
        query = f"SELECT count(*) FROM {{}} WHERE t {rng.choice(['~', '!~'])} '{pattern}'"
        expected = outcome(db, query, "texts")
        assert outcome(db, query, table) == expected, pattern
        matched += isinstance(expected, list) and 0 < expected[0][0] < len(texts)
    assert matched > 300


def row_by_row(db, query):
    return sorted(
        text for node in db.nodes(query, "VERBOSE") for text in node.get("Row by Row", [])
    )


def test_explain_names_what_has_no_kernel(db, visits):
    table = f"{visits} v"
    assert row_by_row(db, f"SELECT upper(url), sum(id / 2.0) FROM {table} GROUP BY 1") == []
    assert row_by_row(
        db,
        f"""SELECT upper(md5(url)), sum(ascii(token) + id) FILTER (WHERE initcap(url) > 'a')
        FROM {table} WHERE id % 2 = 0 AND token ~ 'a.b' GROUP BY 1""",
    ) == ["(v.token ~ 'a.b'::text)", "ascii(v.token)", "initcap(v.url)", "md5(v.url)"]
    assert row_by_row(db, f"SELECT md5(url) FROM {table} WHERE id > random()") == [
        "((v.id)::double precision > random())"
    ]
    assert row_by_row(
        db, f"SELECT max(md5(w.url)) FROM {table} JOIN {visits} w ON ascii(v.url) = w.id"
    ) == ["ascii(v.url)", "md5(w.url)"]
    assert row_by_row(db, f"SELECT count(*) FROM {table} WHERE url LIKE (SELECT 'a%')") == []
