"""What was created under release 1.0 works before the update, after it, and from a dump."""

import contextlib
import hashlib
import json
import re

import pytest
from conftest import Database
from event_data import numbers_file
from extension_states import OBJECTS, dump_and_restore
from loopback_proxy import Proxy, static_origin
from manual import PROJECT
from parquet_schema import column

# Databases have run these as they are. A release adds its script here.
RELEASED = {
    "parquet_fdw--0.2.sql": "82f2845fe62ecbc9a6fda7a035bb830a6f89847362da7662a945ddaa8584ba9f",
    "parquet_fdw--0.2--1.0.sql": "8f9cb30474b00e36715e4378a828f2951b966ffd95b47e0b7a519f00059e0666",
}
CURRENT = re.search("default_version = '(.*)'", (PROJECT / "parquet_fdw.control").read_text())[1]
VERSION = "SELECT extversion FROM pg_extension WHERE extname = 'parquet_fdw'"

# Each option and function of 1.0 is used. The views keep every column of their function.
DEFINITIONS = """
DROP EXTENSION parquet_fdw CASCADE;
CREATE EXTENSION parquet_fdw VERSION '1.0';
CREATE SERVER parquet FOREIGN DATA WRAPPER parquet_fdw;
CREATE SERVER lake FOREIGN DATA WRAPPER parquet_fdw OPTIONS (
    endpoint '{endpoint}', region 'eu-test-1', url_style 'path', ca_file '{top}/unused.pem',
    use_environment_credentials 'false');
CREATE USER MAPPING FOR CURRENT_USER SERVER lake
    OPTIONS (access_key_id 'id', secret_access_key 'secret', session_token 'token');
CREATE USER MAPPING FOR PUBLIC SERVER parquet OPTIONS (user 'me');
CREATE FUNCTION listed(jsonb) RETURNS text[] LANGUAGE sql
    AS $$SELECT ARRAY(SELECT jsonb_array_elements_text($1))$$;

CREATE FOREIGN TABLE inferred () SERVER parquet
    OPTIONS (filename '{top}/cased', lowercase_names 'true');
CREATE FOREIGN TABLE declared (
    number bigint OPTIONS (column_name 'n'), absent text,
    file text OPTIONS (source 'filename'), position bigint OPTIONS (source 'row_number'))
SERVER parquet OPTIONS (
    filename '{top}/tree/k=1/f {top}/tree/k=2/f', sorted 'number', files_in_order 'true',
    read_mode 'whole', missing_columns 'null', invalid_text 'replace', max_open_files '4',
    use_statistics 'false', verify_checksums 'false', use_mmap 'true', use_threads 'true');
CREATE FOREIGN TABLE hive () SERVER parquet OPTIONS (filename '{top}/tree');
CREATE FOREIGN TABLE patterned (n int, folder text) SERVER parquet
    OPTIONS (filename '{top}/tree', path_pattern '{{folder}}', hive_partitioning 'false');
CREATE FOREIGN TABLE by_function (n int) SERVER parquet
    OPTIONS (files_func 'listed', files_func_arg '["{top}/tree/k=2/f"]');
CREATE FOREIGN TABLE remote () SERVER lake OPTIONS (filename 's3://bucket/f');
SELECT import_parquet('imported', 'public', 'parquet', 'listed', '["{top}/tree/k=1/f"]');
SELECT import_parquet_explicit(
    'explicit', 'public', 'parquet', '{{n}}', '{{int8}}', 'listed', '["{top}/tree/k=1/f"]');
IMPORT FOREIGN SCHEMA "{top}" LIMIT TO (tree) FROM SERVER parquet INTO public;

CREATE TABLE parent (n int) PARTITION BY RANGE (n);
CREATE FOREIGN TABLE cold PARTITION OF parent FOR VALUES FROM (1) TO (3) SERVER parquet
    OPTIONS (filename '{top}/tree/k=1/f');
CREATE TABLE hot PARTITION OF parent DEFAULT;
INSERT INTO hot VALUES (10);

CREATE VIEW metadata AS SELECT * FROM parquet_file_metadata('s3://bucket/f', 'lake');
CREATE VIEW fields AS SELECT * FROM parquet_schema('{top}/tree/k=1/f');
CREATE VIEW row_groups AS SELECT * FROM parquet_row_groups('{top}/tree/k=1/f');
CREATE VIEW chunks AS SELECT * FROM parquet_column_chunks('{top}/tree/k=1/f', '{{n}}', true);
CREATE VIEW bounds AS SELECT * FROM parquet_statistics('{top}/tree/k=1/f', 'n');
CREATE VIEW integer_bounds AS SELECT * FROM parquet_integer_statistics('{top}/tree/k=1/f', 'n');
CREATE VIEW chosen AS SELECT * FROM parquet_read_row_groups('{top}/tree/k=1/f', '{{0}}') AS (n int);
"""
ANSWERS = {
    "SELECT id FROM inferred": [(7,)],
    "SELECT number, absent, right(file, 5) FROM declared ORDER BY number": [
        (1, None, "k=1/f"),
        (2, None, "k=1/f"),
        (3, None, "k=2/f"),
    ],
    "SELECT max(position) - min(position) FROM declared": [(1,)],
    "SELECT k, sum(n) FROM hive GROUP BY k ORDER BY k": [(1, 3), (2, 3)],
    "SELECT n FROM patterned WHERE folder = 'k=2'": [(3,)],
    "SELECT n FROM by_function": [(3,)],
    "SELECT n FROM remote": [(4,), (5,), (6,)],
    "SELECT n FROM imported JOIN explicit USING (n) JOIN tree USING (n) ORDER BY n": [(1,), (2,)],
    "SELECT tableoid::regclass::text, n FROM parent WHERE n > 1": [("cold", 2), ("hot", 10)],
    "SELECT num_rows, num_row_groups, num_columns FROM metadata": [(3, 1, 1)],
    "SELECT path, pg_type FROM fields": [([], None), (["n"], "integer")],
    "SELECT row_group, num_rows FROM row_groups": [(0, 2)],
    "SELECT path, num_values, null_count FROM chunks": [(["n"], 2, 0)],
    "SELECT * FROM bounds": [(0, "1", "2", 0, None)],
    "SELECT * FROM integer_bounds": [(0, 1, 2, 0)],
    "SELECT n FROM chosen": [(1,), (2,)],
}


@pytest.fixture
def old():
    with (
        contextlib.closing(Proxy(static_origin({"/bucket/f": numbers_file(4, 5, 6)}))) as web,
        contextlib.closing(Database()) as db,
    ):
        web.fault = lambda request: (
            None if request.headers.get("x-amz-security-token") == "token" else (403, {}, b"")
        )
        db.write(column("Id", "int32"), [7], "cased")
        db.save(numbers_file(1, 2), "tree/k=1/f")
        db.save(numbers_file(3), "tree/k=2/f")
        db.run(DEFINITIONS.format(top=db.directory, endpoint=web.url))
        assert not [notice for notice in db.connection.notices if notice.startswith("WARNING")]
        yield db


def answers_of(db):
    return {query: db.run(query) for query in ANSWERS}


def test_objects_work_before_and_after_the_update(old, db):
    assert old.value(VERSION) == "1.0"
    assert answers_of(old) == ANSWERS
    old.run("ALTER EXTENSION parquet_fdw UPDATE")
    assert old.value(VERSION) == CURRENT
    assert answers_of(old) == ANSWERS
    assert CURRENT != "1.0"
    assert old.column(OBJECTS) == db.column(OBJECTS)


def test_options_that_anyone_could_store_do_not_come_alive(old):
    server = old.server(
        {"credential_chain": "true", "user": "u"}, catalog_uri="127.0.0.1:1", endpoint="127.0.0.1:1"
    )
    old.run(f"CREATE FOREIGN TABLE listed (n int) SERVER {server} OPTIONS (catalog_table 'a.b')")
    assert "has no catalog" in old.error("TABLE listed")[1]
    old.run("CREATE FUNCTION format(text, name) RETURNS text LANGUAGE sql AS 'SELECT ''planted'''")
    assert len(old.messages("ALTER EXTENSION parquet_fdw UPDATE")[1]) == 2
    assert old.run(
        "SELECT srvoptions, umoptions FROM pg_foreign_server s JOIN pg_user_mapping ON umserver = s.oid WHERE srvname = %s",
        server,
    ) == [(["endpoint=127.0.0.1:1"], ["user=u"])]


@pytest.mark.parametrize("is_updated", [False, True])
def test_a_dump_restores_as_the_current_version(old, is_updated):
    if is_updated:
        old.run("ALTER EXTENSION parquet_fdw UPDATE")
    with contextlib.closing(Database()) as restored:
        dump_and_restore(old, restored)
        assert restored.value(VERSION) == CURRENT
        assert answers_of(restored) == ANSWERS


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_script_is_never_edited(name):
    assert hashlib.sha256((PROJECT / "sql" / name).read_bytes()).hexdigest() == RELEASED[name]


def test_the_source_archive_has_the_version_of_the_extension():
    meta = json.loads((PROJECT / "META.json").read_text())
    assert meta["version"] == meta["provides"]["parquet_fdw"]["version"]
    assert meta["version"].startswith(f"{CURRENT}.")
