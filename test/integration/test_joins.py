"""Joins at their edges. test_join_differential.py covers the ordinary cases."""

import collections
import contextlib
import re
import time
from pathlib import Path

import psycopg2.extras
import pytest
from conftest import PARALLEL
from parquet_schema import column

SALES = 100_000
UNPUSHED = {"parquet_fdw.enable_join_pushdown": "off"}
TINY = {"work_mem": "64kB", "hash_mem_multiplier": 1}
STAR = "FROM sales s JOIN shops p ON p.id = s.shop"


@pytest.fixture(scope="module", autouse=True)
def star(db):
    """The sales are sorted by day, in five files of four row groups of ten pages.

    Nested loops are off, since for a few keys the planner rightly prefers to look each one up.
    """
    fields = [column(name, "int32") for name in ("id", "day", "shop", "skewed")]
    for part in range(5):
        rows = [
            {"id": i, "day": i // 100, "shop": i * 7 % 50, "skewed": i if i % 1000 == 0 else 1}
            for i in range(part * SALES // 5, (part + 1) * SALES // 5)
        ]
        name = f"sales/part={part}/sales.parquet"
        db.write(fields, rows, name, group_rows=5000, page_entries=500, page_index=True)
    shops = [{"id": i, "name": f"shop {i}"} for i in range(50)]
    shops = db.write([column("id", "int32"), column("name", "string")], shops)
    db.run(f"""SET jit = off; SET enable_nestloop = off;
        ALTER TABLE {db.table(db.directory / "sales", read_mode="range")} RENAME TO sales;
        ALTER TABLE {db.table(shops)} RENAME TO shops;
        CREATE TABLE days AS SELECT d AS day, d / 200 AS part, 'day ' || d AS name, 0 AS sold
            FROM generate_series(0, 999) d;
        ANALYZE days""")


def our_joins(nodes):
    return [node for node in nodes if node.get("Custom Plan Provider") == "Parquet Join"]


def checked(db, query):
    """Compares the answer with that of PostgreSQL's joins, and returns the nodes of our plan."""
    with db.settings(UNPUSHED):
        expected = db.run(query)
        assert not our_joins(db.nodes(query, "COSTS"))
    assert db.run(query) == expected
    return db.nodes(query, "ANALYZE, VERBOSE, TIMING OFF")


def pushed(db, query):
    nodes = checked(db, query)
    assert our_joins(nodes)
    return nodes


def scan_of(nodes, table):
    (scan,) = [node for node in nodes if node.get("Relation Name") == table]
    return scan


def test_a_connection_s_first_query(db):
    with contextlib.closing(db.connect()) as other:
        cursor = other.cursor()
        cursor.execute("EXPLAIN SELECT count(*) FROM days JOIN sales USING (day)")
        assert "Custom Scan (Parquet Aggregate)" in str(plan := cursor.fetchall())
        assert "Custom Scan (Parquet Join)" in str(plan)


def test_a_query_without_parquet_keeps_its_plan(db):
    query = """EXPLAIN (VERBOSE) SELECT a.part, count(*) FROM days a JOIN days b USING (day, part)
        WHERE NOT EXISTS (SELECT FROM days c WHERE c.name = a.name) GROUP BY 1"""
    db.run("SELECT FROM sales LIMIT 1")
    with contextlib.closing(db.connect()) as unloaded:
        cursor = unloaded.cursor()
        cursor.execute("SET enable_nestloop = off")
        cursor.execute(query)
        assert db.run(query) == cursor.fetchall()


def test_a_star_query_reads_almost_nothing(db):
    whole = db.scan("SELECT sum(shop), sum(day) FROM sales")["Bytes Read"]
    query = f"SELECT p.name, count(*) {STAR} JOIN days d ON d.day = s.day"
    scan = scan_of(pushed(db, f"{query} WHERE d.name = 'day 412' GROUP BY 1 ORDER BY 1"), "sales")
    assert "s.day" in scan["Run-Time Filters"]
    assert (scan["Row Groups Total"], scan["Row Groups Pruned"]) == (20, 19)
    assert scan["Rows Skipped by Page Index"] == 4500
    assert scan["Rows Removed by Run-Time Filter"] == 400
    assert scan["Bytes Read"] < whole / 20


def test_keys_that_lie_far_apart_prune_what_is_between(db):
    query = "SELECT sum(id) FROM sales JOIN days USING (day) WHERE name IN ('day 3', 'day 998')"
    assert scan_of(pushed(db, query), "sales")["Row Groups Pruned"] == 18


def test_a_run_time_filter_prunes_files(db):
    query = "SELECT count(*) FROM sales s JOIN days d ON d.part = s.part WHERE name = 'day 412'"
    scan = scan_of(pushed(db, query), "sales")
    assert scan.get("Directories Pruned", 0) + scan["Files Pruned"] == 4


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*), count(name) FROM sales s LEFT JOIN days d ON d.day = s.day AND d.day < 5",
        "SELECT count(*) FROM sales s WHERE NOT EXISTS (SELECT FROM days WHERE day = s.day AND day < 5)",
    ],
)
def test_no_filter_reaches_a_preserved_side(db, query):
    assert "Run-Time Filters" not in scan_of(pushed(db, query), "sales")


@pytest.mark.parametrize("mode", [{}, PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize("kind", ["", "LEFT", "FULL"])
def test_one_key_with_most_rows_spills(db, mode, kind):
    rare = "(SELECT id, CASE WHEN id < 3 THEN 1 ELSE id END AS key FROM sales) a"
    query = f"SELECT count(*), sum(a.id), sum(b.id) FROM {rare} {kind} JOIN (SELECT id, skewed FROM sales WHERE day > 300) b ON b.skewed = a.key"
    with db.settings({**mode, **TINY}):
        (join,) = our_joins(pushed(db, query))
    assert join["Bytes Spilled"] > 0
    assert join["Hash Table Size"] <= 3 * 64


def test_a_build_that_fits_needs_no_temporary_file(db):
    query = "SELECT sum(a.day + b.shop) FROM sales a JOIN sales b USING (id)"
    with db.settings({**PARALLEL, "work_mem": "16MB", "temp_file_limit": 0}):
        (join,) = our_joins(db.nodes(query))
    assert (join["Parallel Aware"], join["Bytes Spilled"]) == (True, 0)


@pytest.mark.parametrize("mode", [{}, PARALLEL, TINY], ids=["serial", "parallel", "spilling"])
def test_cancelling_is_prompt(db, mode):
    """The join would have ten billion pairs to try."""
    query = "SELECT count(*) FROM sales a JOIN sales b ON a.skewed = b.skewed AND a.id + b.id < 0"
    with db.settings({**mode, "statement_timeout": "200ms"}):
        assert our_joins(db.nodes(query, "COSTS"))
        assert db.error(query)[0] == "57014"
    assert db.run("SELECT * FROM pg_ls_tmpdir()") == []


def shared_bytes(memory_map):
    """Adds up the dynamic shared memory of a server process."""
    mappings = re.findall(r"^(\w+)-(\w+) .*/dev/shm/PostgreSQL", memory_map, re.MULTILINE)
    return sum(int(end, 16) - int(start, 16) for start, end in mappings)


def test_many_partitions_take_little_shared_memory(db):
    data = Path(db.write(column("n", "int32"), range(100), group_rows=10)).read_bytes()
    db.run("CREATE TABLE wide (n int, part int) PARTITION BY LIST (part)")
    for i in range(700):
        db.run(
            f"""CREATE FOREIGN TABLE wide{i} PARTITION OF wide FOR VALUES IN ({i})
            SERVER parquet OPTIONS (filename %s)""",
            db.save(data, f"wide/part={i}/a.parquet"),
        )
    maps = "pg_read_file('/proc/self/maps')"
    each = [f"SELECT n, count(*) FROM wide{i} GROUP BY 1" for i in range(700)]
    groups = " UNION ALL ".join(each)
    with db.settings(PARALLEL):
        nodes = db.nodes(groups, "COSTS OFF")
        assert sum(node["Parallel Aware"] and "Pushed Aggregates" in node for node in nodes) == 700
        during = db.value(f"SELECT {maps} FROM ({groups}) g LIMIT 1")
    assert 0 < shared_bytes(during) - shared_bytes(db.value(f"SELECT {maps}")) < 16 << 20


def test_a_generic_plan_filters_by_each_value(db):
    db.run("""PREPARE on_day(text) AS
        SELECT count(*), min(id) FROM sales JOIN days USING (day) WHERE name = $1""")
    with db.settings({"plan_cache_mode": "force_generic_plan"}):
        assert our_joins(db.nodes("EXECUTE on_day('day 1')"))
        for name, row in ("day 1", (100, 100)), (None, (0, None)), ("day 900", (100, 90_000)):
            assert db.run("EXECUTE on_day(%s)", name) == [row]


def test_cursors(db):
    query = f"SELECT s.id, p.name {STAR} WHERE s.id < 9000"
    with db.settings({"cursor_tuple_fraction": 1}):
        assert our_joins(db.nodes(f"DECLARE c SCROLL CURSOR FOR {query}", "COSTS"))
        expected = db.run(query)
        db.run(f"""BEGIN; DECLARE plain CURSOR FOR {query};
            DECLARE scrolls SCROLL CURSOR FOR {query}; DECLARE held CURSOR WITH HOLD FOR {query}""")
        for name in "plain", "scrolls", "held":
            assert db.run(f"FETCH 3000 FROM {name}") == expected[:3000]
        assert db.run("FETCH ALL FROM plain") == expected[3000:]
        assert db.run("FETCH BACKWARD 2 FROM scrolls") == expected[2998:2996:-1]
        db.run("COMMIT")
    assert db.run("FETCH ALL FROM held") == expected[3000:]
    db.run("CLOSE held")


@pytest.mark.parametrize("mode", [{}, TINY], ids=["in_memory", "spilling"])
def test_a_gather_is_rescanned(db, mode):
    inner = "SELECT a.shop, count(*) FROM sales a FULL JOIN sales b ON a.id = b.id + 9 GROUP BY 1"
    query = f"SELECT * FROM (VALUES (1), (2), (3)) t(v) LEFT JOIN ({inner}) s ON (shop < v) = (SELECT v > 0) ORDER BY 1, 2"
    with db.settings({**PARALLEL, **mode, "enable_material": "off"}):
        nodes = pushed(db, query)
    assert any(n["Node Type"].startswith("Gather") and n["Actual Loops"] == 3 for n in nodes)


def test_a_limit_stops_a_parallel_full_join(db):
    query = "SELECT a.id, b.id FROM sales a FULL JOIN sales b ON a.id = b.id LIMIT 70000"
    with db.settings(PARALLEL):
        assert our_joins(db.nodes(query, "COSTS"))[0]["Parallel Aware"]
        assert all(a == b for a, b in db.run(query))


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (
            "SELECT count(*) FROM (SELECT FROM days JOIN sales USING (day) FOR UPDATE OF days) s",
            "locks",
        ),
        (f"SELECT count(*) {STAR} AND s.id + p.id + random() >= 0", "volatile"),
        (
            f"SELECT count(*) {STAR} AND s.day > (SELECT min(day) FROM days WHERE day > p.id AND s.id < 3)",
            "subquery",
        ),
    ],
)
def test_explain_says_why_a_join_is_left_to_postgresql(db, query, reason):
    nodes = checked(db, query)
    assert not our_joins(nodes)
    assert reason in str([node.get("Left to PostgreSQL") for node in nodes])


def test_changing_a_heap_table_from_a_parquet_table(db):
    db.run("""BEGIN; UPDATE days d SET sold = s.n
        FROM (SELECT day, count(*) n FROM sales s JOIN shops p ON p.id = s.shop AND p.name = 'shop 7'
              GROUP BY 1) s WHERE s.day = d.day;
        UPDATE days d SET sold = sold + s.id FROM sales s WHERE s.id = d.day;
        DELETE FROM days d USING sales s WHERE s.id = d.day AND s.day > 0""")
    assert db.column("SELECT sold FROM days ORDER BY day") == list(range(2, 102))
    db.run("ROLLBACK")


def test_an_update_that_waited_sees_the_new_row(db):
    """PostgreSQL then runs the join again for that row."""
    with contextlib.closing(db.connect()) as other:
        other.cursor().execute("BEGIN; UPDATE days SET sold = 10 WHERE day = 7")
        waiter = psycopg2.connect(dbname=db.name, async_=True)
        with contextlib.closing(waiter):
            psycopg2.extras.wait_select(waiter)
            cursor = waiter.cursor()
            cursor.execute("""UPDATE days d SET sold = sold + n
                FROM (SELECT s.id, count(*) n FROM sales s JOIN shops p ON p.id = s.shop GROUP BY 1) g
                JOIN sales s USING (id) WHERE s.id = d.day AND d.day < 9 RETURNING d.day, sold""")
            while not db.value("SELECT count(*) FROM pg_locks WHERE NOT granted"):
                time.sleep(0.01)
            other.cursor().execute("COMMIT")
            psycopg2.extras.wait_select(waiter)
            assert dict(cursor.fetchall()) == {day: 11 if day == 7 else 1 for day in range(9)}
    db.run("UPDATE days SET sold = 0")


@pytest.fixture(scope="module")
def spy(db):
    """Makes tell(), which reveals its argument, and returns what lists those of one query."""
    db.run("""CREATE FUNCTION tell(int) RETURNS int LANGUAGE plpgsql IMMUTABLE COST 0.001
        AS $$BEGIN RAISE NOTICE 'saw %', $1; RETURN $1; END$$""")

    def values_seen(query):
        # A list would keep only the last fifty.
        db.connection.notices = collections.deque()
        db.run(query)
        return {int(text.split()[-1]) for text in db.connection.notices if "saw" in text}

    return values_seen


def test_a_security_barrier_view_hides_its_rows_from_a_key(db, spy):
    db.run("CREATE VIEW early WITH (security_barrier) AS SELECT * FROM sales WHERE id % 9000 = 1")
    query = "SELECT count(*) FROM early e JOIN days d ON tell(e.id) = d.day"
    with db.acting_as(db.role("SELECT ON early, days")):
        pushed(db, query)
        assert spy(query) == set(range(1, SALES, 9000))


def test_row_security_hides_rows_from_keys_and_conditions(db, spy):
    db.run(f"""CREATE TABLE guarded (id int, day int) PARTITION BY RANGE (id);
        CREATE FOREIGN TABLE guarded_all PARTITION OF guarded DEFAULT SERVER parquet
            OPTIONS (filename '{db.directory}/sales');
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
        CREATE POLICY some_rows ON guarded USING (id - id / 2 * 2 > 0 AND day < 20)""")
    with db.acting_as(db.role("SELECT ON guarded, days")):
        for condition in "tell(g.id) = d.day", "g.day = d.day AND tell(g.id) > d.sold":
            query = f"SELECT count(*) FROM guarded g JOIN days d ON {condition}"
            pushed(db, query)
            assert spy(query) == set(range(1, 2000, 2))


def test_column_privileges(db):
    with db.acting_as(db.role("SELECT (shop) ON sales", "SELECT (id) ON shops")):
        pushed(db, f"SELECT count(*) {STAR}")
        for hidden in "s.day", "p.name":
            assert db.error(f"SELECT count({hidden}) {STAR}")[0] == "42501"
            assert db.error(f"SELECT count(*) {STAR} AND {hidden} IS NULL")[0] == "42501"


def test_whole_rows_and_system_columns_pass_through(db):
    pushed(
        db,
        f"SELECT s, p, d.ctid, s.tableoid {STAR} JOIN days d ON d.day = s.day WHERE s.shop = 3 ORDER BY s.id",
    )


def test_a_join_without_keys(db):
    db.run("BEGIN; SET LOCAL enable_nestloop = on")
    pushed(db, "SELECT count(*), sum(s.id) FROM sales s JOIN shops p ON s.day < p.id - 40")
    db.run("ROLLBACK")


def test_an_error_is_postgresqls_own_and_only_for_a_pair_that_is_reached(db):
    query = f"SELECT count(*) {STAR} AND 100 / (s.id - p.id - %s) > 0"
    pushed(db, query % 1)
    assert db.error(query % 0)[0] == "22012"
