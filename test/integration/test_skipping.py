"""Each way of reading less must fire, and stay silent where it would be wrong."""

import page_encodings as enc
import pytest
from conftest import PARALLEL
from event_data import ROWS, event_file
from parquet_schema import column


@pytest.fixture(scope="module", autouse=True)
def events(db):
    for name, has_index in ("events", True), ("unindexed", False):
        path = db.save(event_file(has_index))
        db.run(f"ALTER TABLE {db.table(path, read_mode='range')} RENAME TO {name}")


def bytes_for(db, query):
    return db.scan(query)["Bytes Read"]


@pytest.mark.parametrize(
    ("qual", "pruned", "rows"),
    [
        ("id >= 39001", 9, 999),
        ("39001 <= id", 9, 999),
        ("id < 10::smallint", 9, 10),
        ("id < 9.5", 9, 10),
        ("id = 5::float8", 9, 1),
        ("id BETWEEN 3999 AND 4000", 8, 2),
        ("id IN (1, 39999)", 8, 2),
        ("id = 1 OR name = 'n39999'", 8, 2),
        ("NOT (id > 5)", 9, 6),
        ("id IS NULL", 10, 0),
        ("id + 1 = 1", 9, 1),
        ("name LIKE 'n001%'", 9, 100),
        ("name >= 'n39990'", 9, 10),
        ("starts_with(name, 'n001')", 9, 100),
        ("ts::date = '1970-01-01'", 9, 1440),
        ("date_trunc('day', ts) = '1970-01-01'", 9, 1440),
        ("ts < date '1970-01-02'", 9, 1440),
        ("extract(year FROM ts) = 1971", 10, 0),
        ("ts > now() - interval '1 day'", 10, 0),
        ("id = (SELECT 7)", 9, 1),
        ("id = ANY (ARRAY(SELECT generate_series(0, 3999)))", 9, 4000),
        ("id = 1 OR abs(noise) = -1", 0, 1),
        ("name ILIKE 'N001%'", 0, 100),
    ],
)
def test_row_groups(db, qual, pruned, rows):
    scan = db.scan(f"SELECT * FROM unindexed WHERE {qual}")
    assert (scan["Row Groups Pruned"], scan["Actual Rows"], "Filter" in scan) == (
        pruned,
        rows,
        True,
    )


@pytest.mark.parametrize(
    ("qual", "rows"),
    [
        ("id >= 39001", 999),
        ("id BETWEEN 100 AND 299", 200),
        ("id = 5", 1),
        ("noise < 10000", 10000),
        ("true", ROWS),
    ],
)
def test_estimates_follow_the_footer(db, qual, rows):
    assert db.scan(f"SELECT * FROM events WHERE {qual}", "COSTS")["Plan Rows"] == pytest.approx(
        rows, rel=0.05
    )


def test_linguistic_collation_prunes_only_equality(db):
    db.require_icu()
    for qual, pruned in (">= 'n39990'", 0), ("= 'n39990'", 9), ("LIKE 'n3999%'", 9):
        scan = db.scan(f"SELECT * FROM unindexed WHERE name COLLATE linguistic {qual}")
        assert scan["Row Groups Pruned"] == pruned


def test_page_index(db):
    scan = db.scan("SELECT * FROM events WHERE id = 12345")
    assert (scan["Rows Skipped by Page Index"], scan["Pages Skipped"]) == (3800, 7 * 19)
    assert scan["Bytes Read"] < bytes_for(db, "SELECT * FROM events") / 100


def test_pages_are_stepped_over_without_an_index(db):
    scan = db.scan("SELECT body FROM unindexed WHERE noise = 7919 * 3900 % 40000")
    assert scan["Pages Skipped"] == 19
    assert scan["Bytes Read"] < bytes_for(db, "SELECT body FROM unindexed") / 5


@pytest.mark.parametrize(
    "edit",
    [
        lambda pages, index: pages[1].update({3: pages[2][3]}),
        lambda pages, index: pages.reverse(),
        lambda pages, index: index[2].pop(),
        lambda pages, index: index.update({1: [True] * len(pages)}),
        lambda pages, index: index.update({2: index[3], 3: index[2]}),
    ],
)
def test_faulty_page_index_is_ignored(db, edit):
    table = db.table(
        db.write(
            column("a", "int32"), range(9000), page_entries=1000, page_index=True, edit_indexes=edit
        )
    )
    assert db.column(f"SELECT a FROM {table} WHERE a IN (1500, 8500)") == [1500, 8500]


@pytest.mark.parametrize(
    "qual",
    [
        "key = 'k20000'",
        "key IN ('k20000', 'nothing')",
        "noise = 20000 OR key = 'k20000'",
        "noise = 20000::bigint",
    ],
)
def test_bloom_filters(db, qual):
    scan = db.scan(f"SELECT id FROM events WHERE {qual}")
    assert (scan["Groups Pruned by Bloom Filter"], scan["Actual Rows"]) == (9, 1)
    assert scan["Bytes Read"] < 100_000


@pytest.mark.parametrize("table", ["events", "unindexed"])
def test_dictionary_without_a_match(db, table):
    scan = db.scan(f"SELECT * FROM {table} WHERE kind LIKE '%ar%'")
    assert (scan["Groups Skipped by Dictionary"], scan["Actual Rows"]) == (9, 1)


@pytest.mark.parametrize("encoding_stats", [True, False])
def test_dictionary_that_overflowed_proves_nothing(db, encoding_stats):
    path = db.write(
        column("a", "string"),
        ["a", "z"] * 10 + ["m"],
        encoding=enc.DICTIONARY,
        page_entries=20,
        dictionary_pages=1,
        encoding_stats=encoding_stats,
    )
    assert db.column(f"SELECT a FROM {db.table(path)} WHERE a = 'm'") == ["m"]


def test_function_runs_once_for_each_entry_that_earlier_quals_let_through(db):
    db.run(
        "CREATE FUNCTION noisy(text) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE '%', $1; RETURN $1 = 'never'; END$$"
    )
    for output in "*", "count(*)":
        db.connection.notices.clear()
        db.run(f"SELECT {output} FROM events WHERE noisy(kind) AND id BETWEEN 12346 AND 15999")
        assert sorted(notice.split()[1] for notice in db.connection.notices) == ["a", "z"]


def test_quals_keep_their_order_and_stop_at_a_limit(db):
    table = db.table(
        db.write(column("a", "string"), ["1", "2", "x", "1"] * 10, encoding=enc.DICTIONARY)
    )
    assert db.column(f"SELECT a FROM {table} WHERE a::int = 2 LIMIT 1") == ["2"]
    assert db.value(f"SELECT count(*) FROM {table} WHERE a <> 'x' AND a::int = 1") == 20
    assert db.value("SELECT count(*) FROM events WHERE id <> 0 AND 100 / id > 9") == 10
    assert db.error("SELECT count(*) FROM events WHERE 100 / id > 9")[0] == "22012"


def test_generic_plan(db):
    with db.settings({"plan_cache_mode": "force_generic_plan"}):
        db.run("PREPARE by_id(bigint) AS SELECT id FROM events WHERE id = $1")
        db.run(
            "PREPARE guarded(int) AS SELECT count(*) FROM events WHERE CASE WHEN $1 = 0 THEN id < 3 ELSE id < 10 / $1 END"
        )
        assert [db.column(f"EXECUTE by_id({value})") for value in (1, 39999, "NULL")] == [
            [1],
            [39999],
            [],
        ]
        assert db.scan("EXECUTE by_id(5)")["Row Groups Pruned"] == 9
        assert [db.value(f"EXECUTE guarded({value})") for value in (0, 2)] == [3, 5]


@pytest.mark.parametrize(
    ("join", "values"), [("id", "(5), (39000), (7)"), ("key", "('k1'), ('k2'), ('k30000')")]
)
def test_join_from_a_few_rows_prunes_for_each(db, join, values):
    scan = db.scan(
        f"SELECT e.* FROM (VALUES {values}) v(wanted) JOIN events e ON e.{join} = v.wanted"
    )
    assert (scan["Actual Loops"], scan["Actual Rows"], scan["Row Groups Total"]) == (3, 1, 30)
    assert scan["Row Groups Pruned"] >= 26


def test_rescans_go_back_and_forth(db):
    wanted = [30000, 5, 3999, 3998, 5, 210, 39999, 30001]
    query = "SELECT (SELECT body FROM {} WHERE id >= v LIMIT 1) FROM unnest(%s) v"
    for table in "events", "unindexed":
        assert db.column(query.format(table), wanted) == [f"{i:050}" for i in wanted]


def test_top_rows(db):
    query = "SELECT id, body FROM events ORDER BY ts DESC LIMIT 3"
    assert [row[0] for row in db.run(query)] == [39999, 39998, 39997]
    scan = db.scan(query)
    assert (scan["Groups Pruned by Top-N"], scan["Rows Skipped by Page Index"]) == (9, 3800)
    unsorted = db.scan("SELECT body FROM events ORDER BY noise DESC LIMIT 3")
    assert unsorted["Actual Rows"] == 3
    assert unsorted["Bytes Read"] < bytes_for(db, "SELECT body FROM events") / 5


def test_top_rows_when_quals_exclude_the_nulls(db):
    table = db.table(
        db.write(column("a", "int32"), [i if i % 2 else None for i in range(100)], group_rows=10)
    )
    query = f"SELECT a FROM {table} WHERE a IS NOT NULL ORDER BY a DESC LIMIT 2"
    assert db.column(query) == [99, 97]
    assert db.scan(query)["Groups Pruned by Top-N"] == 9


def test_top_rows_with_many_ties(db):
    assert db.column("SELECT id FROM events ORDER BY id / 100000, id DESC LIMIT 2") == [
        39999,
        39998,
    ]
    assert len(db.run("SELECT id FROM events ORDER BY kind FETCH FIRST 1 ROW WITH TIES")) == 20000


def test_min_and_max(db):
    query = "SELECT min(id), max(id) FROM events WHERE noise > 0"
    assert db.run(query) == [(1, 39999)]
    assert db.scan(query)["Groups Pruned by Top-N"] == 8


def test_plain_limit_stops_early(db):
    assert (
        bytes_for(db, "SELECT * FROM events LIMIT 1") < bytes_for(db, "SELECT * FROM events") / 10
    )


def test_small_query_starts_no_workers(db):
    for query in (
        "SELECT * FROM events WHERE id = 1",
        "SELECT count(*) FROM events",
        "SELECT max(id) FROM events",
    ):
        nodes = db.nodes(query, "COSTS")
        assert [node["Node Type"] for node in nodes] == ["Foreign Scan"]
        assert nodes[0]["Total Cost"] < 1000


@pytest.mark.parametrize("qual", ["id = (SELECT 7)", "key = (SELECT 'k1')"])
def test_costs_expect_run_time_pruning(db, qual):
    look_up, everything = (
        db.scan(f"SELECT * FROM events WHERE {q}", "COSTS") for q in (qual, "true")
    )
    assert look_up["Total Cost"] < everything["Total Cost"] / 10


def test_counts_are_summed_over_workers(db):
    with db.settings({**PARALLEL, "parallel_leader_participation": "off"}):
        scan = db.scan("SELECT id FROM events WHERE id >= 8000 AND noise < 100")
    assert (scan["Parallel Aware"], scan["Row Groups Total"], scan["Row Groups Pruned"]) == (
        True,
        10,
        2,
    )
    assert scan["Bytes Read"] > 0
