"""Tables that deltalake and PyIceberg write give the rows that those read back."""

import contextlib
import json
import subprocess
from pathlib import Path

import pytest
from manual import PROJECT
from mock_catalog import as_settings
from seaweedfs_server import BUCKET, KEYS, Seaweed

pytestmark = pytest.mark.version_independent

ENVIRONMENTS = {
    "delta": ["python=3.12", "deltalake", "pyarrow"],
    "iceberg": ["python=3.13", "pyiceberg", "pyarrow", "sqlalchemy"],
    "seaweedfs": ["seaweedfs"],
}


def program(environment, name):
    install = [PROJECT / "scripts/conda-environment", environment, *ENVIRONMENTS[environment]]
    prefix = subprocess.run(install, stdout=subprocess.PIPE, text=True).stdout.strip()
    if not prefix:
        pytest.skip(f"{environment} could not be installed")
    return f"{prefix}/bin/{name}"


def run_writer(environment, script, *arguments):
    command = [program(environment, "python"), "-B", Path(__file__).with_name(script), *arguments]
    subprocess.run(command, check=True, env={"AWS_EC2_METADATA_DISABLED": "true"})


def compare(db, table, expected_file):
    """Each column's ends and middle serve as quals too, so that a wrong bound shows."""
    expected = db.table(expected_file)

    def check(query):
        found, wanted = (sorted(db.run(query.replace("@", t)), key=str) for t in (table, expected))
        assert found == wanted, query

    assert db.types(table) == db.types(expected)
    check("SELECT to_jsonb(t)::text FROM @ t")
    for name in db.types(table):
        check(f'SELECT id FROM @ WHERE "{name}" IS NULL')
        ends = f'percentile_disc(ARRAY[0, 0.5, 1]) WITHIN GROUP (ORDER BY quote_literal("{name}"))'
        for value in db.value(f"SELECT {ends} FROM {expected}"):
            for test in "=", ">=", "<=":
                check(f'SELECT id FROM @ WHERE "{name}" {test} {value}')


def test_deltalake(db):
    root = db.directory / "delta"
    run_writer("delta", "written_by_deltalake.py", root)
    versions = db.column("SELECT version FROM parquet_table_history(%s)", db.table(root))
    assert versions == list(range(7))
    for version in versions:
        compare(db, db.table(root, version=str(version)), f"{root}-{version}.parquet")
    scan = db.scan(f"SELECT * FROM {db.table(root)} WHERE id = 100", "COSTS")
    assert scan["Files Pruned"] > scan["Files Total"] / 2


def test_pyiceberg(db):
    root = db.directory / "iceberg"
    root.mkdir()
    properties = {"uri": f"sqlite:///{root}/catalog", "warehouse": f"file://{root}"}
    run_writer("iceberg", "written_by_pyiceberg.py", root, json.dumps(properties))
    for tag in "first", "deleted", "evolved":
        table = db.table(root / "n/t", version=tag, guess_version="true")
        compare(db, table, root / f"t-{tag}.parquet")


def test_a_real_catalog(db):
    with contextlib.closing(Seaweed(program("seaweedfs", "weed"))) as seaweed:
        properties = {"type": "rest", "uri": seaweed.catalog, "prefix": BUCKET}
        properties |= {"s3.endpoint": seaweed.endpoint, "s3.region": "us-east-1"}
        properties |= as_settings(KEYS)
        run_writer("iceberg", "written_by_pyiceberg.py", db.directory, json.dumps(properties))
        server = db.server(
            KEYS, catalog_uri=seaweed.catalog, catalog_prefix=BUCKET, endpoint=seaweed.endpoint
        )
        db.run(f"CREATE SCHEMA n; IMPORT FOREIGN SCHEMA n FROM SERVER {server} INTO n")
        compare(db, "n.t", db.directory / "t-evolved.parquet")
