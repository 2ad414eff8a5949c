"""The recipe in docs/sharding.md, on a coordinator and two nodes that are clusters of their own."""

import contextlib
from decimal import Decimal

import pytest
from clusters import Cluster
from conftest import Database
from manual import PROJECT, SALES, examples, sales_files
from minio_server import REGION


@pytest.fixture(scope="module")
def nodes(minio):
    with contextlib.ExitStack() as stack:
        settings = {"session_preload_libraries": "auto_explain", "auto_explain.log_min_duration": 0}
        clusters = [stack.enter_context(contextlib.closing(Cluster(**settings))) for _ in range(2)]
        yield [(cluster, Database(host=cluster.host)) for cluster in clusters]


@pytest.fixture(scope="module")
def two_level_query(db, minio, nodes):
    replacements = {"s3://company": minio.bucket(sales_files()), "'reader'": "'postgres'"}
    places = {"the coordinator": db}
    for number, (cluster, node) in enumerate(nodes, 1):
        node.run(
            f"ALTER SERVER {node.server(minio.keys, endpoint=minio.endpoint, region=REGION)} RENAME TO lake"
        )
        replacements[f"host 'node{number}', dbname 'shop'"] = (
            f"host '{cluster.host}', dbname '{node.name}'"
        )
        places[f"node{number}"] = node
    *setup, (query, _) = examples(PROJECT / "docs/sharding.md", replacements)
    assert "host 'node" not in str(setup)
    for statements, _ in setup:
        places[statements.splitlines()[0].removeprefix("-- On ")].run(statements)
    rows = [(year, country, Decimal(cents) / 100) for year, country, cents in SALES]
    db.run("CREATE TABLE heap (year int, country text, amount numeric(9, 2))")
    db.connection.cursor().executemany("INSERT INTO heap VALUES (%s, %s, %s)", rows)
    return query


def remote_scans(db, query):
    assert sorted(db.run(query)) == sorted(db.run(query.replace("FROM sales", "FROM heap"))) != []
    return [node for node in db.nodes(query, "ANALYZE, VERBOSE") if "Remote SQL" in node]


def test_quals_and_aggregates_run_on_the_nodes(db, nodes, two_level_query):
    scans = remote_scans(db, two_level_query)
    assert [(scan["Async Capable"], scan["Actual Rows"]) for scan in scans] == [(True, 9)] * 2
    assert all(
        "WHERE ((amount > 10" in scan["Remote SQL"] and "GROUP BY" in scan["Remote SQL"]
        for scan in scans
    )
    assert all(
        "Pushed Aggregates: sum(amount), count(amount)"
        in cluster.log.read_text().replace("sales.", "")
        for cluster, _ in nodes
    )


def test_a_qual_on_the_key_leaves_out_a_node(db, two_level_query):
    (scan,) = remote_scans(
        db, "SELECT country, count(*) FROM sales WHERE year = 2024 GROUP BY year, country"
    )
    assert scan["Actual Rows"] == 3


@pytest.mark.parametrize(
    "query",
    [
        "SELECT country, sum(amount) FROM sales GROUP BY 1",
        "SELECT amount FROM sales ORDER BY 1 LIMIT 3",
    ],
)
def test_other_shapes_stay_on_the_coordinator(db, two_level_query, query):
    statements = [scan["Remote SQL"] for scan in remote_scans(db, query)]
    assert len(statements) == 2
    assert not any("GROUP BY" in statement or "LIMIT" in statement for statement in statements)
