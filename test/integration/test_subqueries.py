"""Subqueries and CTEs on enough rows to spill. test_report_differential.py has the rest."""

import pytest
from conftest import PARALLEL
from parquet_schema import column
from visit_table import MODES, TINY, checked, create_visits, total


@pytest.fixture(scope="module", autouse=True)
def visits(db):
    create_visits(db)


# Visit 777 belongs to visitor 808, for whom no outer row asks.
OUTER = "generate_series(1000, 4000) o(visitor)"
SUBQUERIES = [
    f"SELECT (SELECT sum(60 / seconds) FROM {{}}.visits v WHERE v.visitor = o.visitor) FROM {OUTER}",
    f"""SELECT * FROM {OUTER} WHERE visitor < 1010 OR EXISTS (
        SELECT FROM {{}}.visits v WHERE v.visitor = o.visitor AND 6000000 / seconds > o.visitor)""",
    f"""SELECT * FROM {OUTER}, LATERAL (SELECT page, cents FROM {{}}.visits v
        WHERE v.visitor = o.visitor AND 1 / seconds >= 0 ORDER BY id DESC LIMIT 1) latest""",
]


@pytest.mark.parametrize("mode", [{"work_mem": "64MB"}, TINY], ids=["roomy", "tiny"])
@pytest.mark.parametrize("query", SUBQUERIES)
def test_a_correlated_subquery_reads_the_file_a_few_times(db, query, mode):
    assert db.value("SELECT visitor FROM heap.visits WHERE seconds = 0") < 1000
    nodes = checked(db, query, mode)
    assert total(nodes, "Index Look-Ups") > 2900 and total(nodes, "Row Groups Total") < 100
    assert (total(nodes, "Index Bytes Spilled") > 0) == (mode == TINY)


def test_the_error_of_a_row_that_is_asked_for_surfaces(db):
    query = SUBQUERIES[0].replace("1000, 4000", "4000, 0, -1")
    assert db.error(query.format("parquet"))[0] == "22012"


@pytest.mark.parametrize(("declared", "has_index"), [("int", True), ("smallint", False)])
def test_a_value_that_does_not_fit_ends_the_index_but_not_the_query(db, declared, has_index):
    path = db.write(
        [column("key", "int32"), column("n", "int32")],
        [{"key": i, "n": i * 100} for i in range(999)],
    )
    inner = f"SELECT n FROM {db.table(path, f'key int, n {declared}')} WHERE key = o"
    query = f"SELECT sum(({inner})) FROM generate_series(1, 40) o"
    assert db.value(query) == 100 * sum(range(1, 41))
    assert (total(db.nodes(query), "Index Look-Ups") > 0) == has_index


def test_a_few_look_ups_build_no_index(db):
    nodes = checked(
        db, "SELECT (SELECT page FROM {}.visits WHERE id = o) FROM generate_series(1, 5) o"
    )
    assert not total(nodes, "Rows Indexed")


def test_a_result_is_computed_once_for_each_value(db):
    inner = "SELECT avg(100 / (seconds + 1)) FROM {}.visits v WHERE v.id / 20000 = o"
    nodes = checked(
        db, f"SELECT ({inner}) FROM (SELECT i % 4 o FROM generate_series(1, 40) i OFFSET 0) s"
    )
    assert [node["Actual Loops"] for node in nodes if node["Node Type"] == "Foreign Scan"] == [4]


ABOVE_AVERAGE = """SELECT id FROM {}.visits o WHERE id BETWEEN 5000 AND 5100
    AND seconds > (SELECT avg(seconds) FROM {}.visits v WHERE v.visitor = o.visitor)"""


def has_subplan(nodes):
    return any(node.get("Parent Relationship") == "SubPlan" for node in nodes)


def test_a_correlated_aggregate_becomes_a_join_in_a_connections_first_query(db):
    db.connection.close()
    db.connection = db.connect()
    nodes = db.nodes(ABOVE_AVERAGE.replace("{}", "parquet"))
    (groups,) = [node for node in nodes if "Pushed Aggregates" in node]
    assert not has_subplan(nodes) and groups["Actual Rows"] < 1000
    db.run("SET jit = off")
    checked(db, ABOVE_AVERAGE)


@pytest.mark.parametrize(
    "change",
    [
        ("avg(seconds)", "avg(60 / seconds)"),
        ("avg(seconds)", "count(*) FILTER (WHERE id < 0)"),
        ("v.visitor = o.visitor", "v.visitor = o.visitor AND 60 / seconds >= 0"),
    ],
)
def test_it_stays_a_subquery_if_it_can_fail_or_passes_without_rows(db, change):
    assert has_subplan(checked(db, ABOVE_AVERAGE.replace(*change)))


def test_the_setting_leaves_subqueries_to_postgresql(db):
    nodes = checked(db, ABOVE_AVERAGE, {"parquet_fdw.enable_subquery_rewrite": "off"})
    assert has_subplan(nodes) and not total(nodes, "Index Look-Ups")


@MODES
@pytest.mark.parametrize("members", ["id > 9", "cents > 0", "id < 0"])
def test_not_in_is_a_join_that_spills(db, mode, members):
    query = f"SELECT id FROM {{}}.visits WHERE cents NOT IN (SELECT cents + 1 FROM {{}}.visits WHERE {members})"
    (join,) = [node for node in checked(db, query, mode) if "Join Type" in node]
    assert join["Join Type"] == "Null-Aware Anti"
    assert (join["Bytes Spilled"] > 0) == (bool(mode) and members != "id < 0")


@pytest.mark.parametrize("members", ["id > 9", "cents > 0"])
def test_in_under_or_looks_each_value_up_when_the_members_do_not_fit(db, members):
    test = f"(id = 7 OR cents IN (SELECT cents + 1 FROM {{}}.visits WHERE {members}))"
    for qual in test, f"NOT {test}":
        nodes = checked(
            db, f"SELECT id FROM {{}}.visits WHERE id < 3000 AND (id = 9 OR {qual})", TINY
        )
        assert total(nodes, "Index Look-Ups") > 2000


@pytest.mark.parametrize(
    ("definition", "is_inlined"),
    [
        ("(SELECT id, page FROM {}.visits)", True),
        ("MATERIALIZED (SELECT id, page FROM {}.visits)", False),
        ("(SELECT id, page FROM {}.visits WHERE random() < 2)", False),
        ("(SELECT id, page FROM {}.visits LIMIT 99999)", False),
        ("(SELECT id, sum(seconds::float8)::text page FROM {}.visits GROUP BY 1)", False),
    ],
)
def test_a_cte_is_inlined_only_if_it_would_give_the_same_rows(db, definition, is_inlined):
    nodes = checked(
        db, f"WITH c AS {definition} SELECT * FROM c a, c b WHERE a.id = 5 AND b.id = 70000"
    )
    assert any(node["Node Type"] == "CTE Scan" for node in nodes) != is_inlined


def test_a_qual_on_a_cte_does_not_run_before_the_ctes_own(db):
    cte = "SELECT id, 60 / seconds rate FROM {}.visits WHERE seconds::text::numeric ^ 2 > 0"
    checked(
        db,
        f"WITH c AS ({cte}) SELECT * FROM c a JOIN c b USING (id) WHERE a.rate = 60 AND a.id < 900",
    )


@pytest.mark.parametrize("mode", [{}, {**PARALLEL, **TINY}], ids=["serial", "parallel"])
@pytest.mark.parametrize(
    "query",
    [
        """WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM r WHERE n < 30 AND n NOT IN
        (SELECT seconds FROM {}.visits WHERE seconds > 20)) SELECT * FROM r""",
        """WITH RECURSIVE r(n) AS (SELECT 1000 UNION ALL SELECT n+1 FROM r WHERE n < 1030 AND
        n*1000 > (SELECT min(id) FROM {}.visits WHERE visitor = n)) SELECT * FROM r""",
        """SELECT g, x FROM generate_series(1,50) g LEFT JOIN (SELECT id x FROM {}.visits o WHERE
        id < 60 AND id NOT IN (SELECT visitor FROM {}.visits WHERE id < 20000)) s ON x = g""",
        """SELECT g, v.id FROM generate_series(1,50) g LEFT JOIN {}.visits v ON v.id = g*2000 WHERE
        v.id NOT IN (SELECT visitor FROM {}.visits WHERE id < 0)""",
        """SELECT g, v.id FROM generate_series(1,50) g FULL JOIN (SELECT * FROM {}.visits WHERE id
        < 70) v ON v.id = g*2 WHERE coalesce(v.seconds,g) > (SELECT min(seconds) FROM {}.visits
        w WHERE w.visitor = v.visitor)""",
        """SELECT g, (SELECT count(*) FROM {}.visits o WHERE id < 100*g AND seconds > (SELECT
        avg(seconds) FROM {}.visits v WHERE v.visitor = o.visitor AND v.id > g*1000)) FROM
        generate_series(1,5) g""",
        """SELECT g, (SELECT count(*) FROM {}.visits o WHERE id < 300 AND id NOT IN (SELECT visitor
        FROM {}.visits v WHERE v.id > g*10000)) FROM generate_series(1,9) g""",
        """SELECT page, count(*) FROM {}.visits o WHERE id < 3000 GROUP BY page HAVING count(*) *
        26 > (SELECT count(*) FROM {}.visits v WHERE v.page = o.page)""",
        """SELECT id FROM {}.visits WHERE id < 500 AND (id, cents) NOT IN (SELECT id, cents FROM
        {}.visits WHERE id % 2 = 0)""",
        """SELECT id FROM {}.visits WHERE id < 500 AND id <> ALL (SELECT visitor::bigint FROM
        {}.visits WHERE id % 7 = 0)""",
        """SELECT id FROM {}.visits WHERE id < 500 AND id NOT IN (SELECT visitor FROM {}.visits
        WHERE id < 9000 UNION SELECT 3)""",
        """SELECT id FROM {}.visits WHERE id < 500 AND id NOT IN (SELECT visitor FROM {}.visits
        ORDER BY id LIMIT 9000)""",
        """WITH c AS (SELECT visitor, count(*) n FROM {}.visits GROUP BY 1) SELECT * FROM c a WHERE
        visitor < 50 AND n >= (SELECT max(n) FROM c b WHERE b.visitor = a.visitor + 1)""",
        """WITH c AS (SELECT visitor, count(*) n FROM {}.visits GROUP BY ROLLUP(1)) SELECT a, b.n
        FROM c a LEFT JOIN c b ON b.visitor IS NULL AND a.n = 3 WHERE a.visitor < 50""",
        """WITH c AS (SELECT DISTINCT ON (visitor) visitor, id FROM {}.visits ORDER BY 1, 2) SELECT
        * FROM c a, c b WHERE a.id = 70000 AND b.id = 5""",
        """WITH c AS (SELECT id, generate_series(1,2) g FROM {}.visits) SELECT a.id, b.id FROM c a,
        c b WHERE a.id = 7 AND b.id = 5""",
        """WITH c AS (SELECT DISTINCT visitor, page FROM {}.visits) SELECT a.visitor FROM c a, c b
        WHERE a.visitor = 7 AND b.visitor = 5""",
    ],
)
def test_a_subquery_in_an_awkward_place(db, query, mode):
    checked(db, query, mode)


def test_subqueries_in_changes_to_a_heap_table(db):
    answers = []
    for schema in "heap", "parquet":
        members = f"SELECT visitor FROM {schema}.visits WHERE id <"
        answers.append(
            db.run(f"""DROP TABLE IF EXISTS t;
                CREATE TABLE t AS SELECT g, 0 z FROM generate_series(1, 3000) g;
                UPDATE t SET z = 1 WHERE g NOT IN ({members} 20000);
                DELETE FROM t WHERE g > (SELECT min(seconds) FROM {schema}.visits WHERE visitor = g);
                SELECT * FROM t WHERE g NOT IN ({members} 9000) ORDER BY 1 FOR UPDATE""")
        )
    assert answers[0] == answers[1] and answers[0]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM generate_series(1, 9999) g WHERE g NOT IN (SELECT {} FROM {})",
        "SELECT count(*) FROM generate_series(1, 9999) g WHERE g > (SELECT max({}) FROM {} WHERE id = g)",
        "WITH c AS (SELECT id, {} FROM {}) SELECT a.id FROM c a, c b WHERE a.id = 7 AND b.id = 8",
    ],
)
def test_a_rewritten_subquery_needs_the_same_privileges(db, query):
    role = db.role()
    db.run(f"""CREATE OR REPLACE VIEW shown WITH (security_barrier) AS TABLE parquet.visits;
        GRANT SELECT ON shown TO {role}; GRANT USAGE ON SCHEMA parquet TO {role};
        GRANT SELECT (id, visitor) ON parquet.visits TO {role}""")
    expected = {name: db.run(query.format(name, "heap.visits")) for name in ("visitor", "seconds")}
    with db.acting_as(role):
        assert db.run(query.format("visitor", "parquet.visits")) == expected["visitor"]
        assert db.error(query.format("seconds", "parquet.visits"))[0] == "42501"
        assert db.run(query.format("seconds", "shown")) == expected["seconds"]
