"""The rules for remote paths, as an unprivileged role. sql/privileges.sql has the local ones."""

import pytest
from conftest import PARALLEL
from event_data import numbers_file
from minio_server import REGION

DENIED = "42501"


@pytest.fixture
def path(minio):
    return minio.bucket({"t/f.parquet": numbers_file(1, 2, 3)}) + "/t/f.parquet"


@pytest.fixture
def server(db, minio, proxy):
    return db.server(minio.keys, endpoint=proxy.url, region=REGION)


@pytest.fixture
def user(db, minio, server):
    """A role that may use the server, and has keys for it."""
    role = db.role(f"USAGE ON FOREIGN SERVER {server}")
    db.map_user(role, server, minio.keys)
    return role


def ways_to_name(db, server, path):
    """Statements that each read `path`, or make a table of it."""
    name = db.role()
    db.run(
        f"CREATE FUNCTION {name}(jsonb) RETURNS text[] LANGUAGE sql AS $$SELECT ARRAY['{path}']$$"
    )
    db.run(f"CREATE SCHEMA {name}; GRANT ALL ON SCHEMA {name} TO PUBLIC")
    return [
        f"CREATE FOREIGN TABLE {name}.declared (n int) SERVER {server} OPTIONS (filename '{path}')",
        f"CREATE FOREIGN TABLE {name}.inferred () SERVER {server} OPTIONS (filename '{path}')",
        f"IMPORT FOREIGN SCHEMA any_name FROM SERVER {server} INTO {name} OPTIONS (filename '{path}')",
        f"SELECT import_parquet('imported', '{name}', '{server}', '{name}', '{{}}')",
        f"SELECT import_parquet_explicit('explicit', '{name}', '{server}', '{{n}}', '{{int4}}', '{name}', '{{}}')",
        f"SELECT * FROM parquet_read_row_groups('{path}', '{{0}}', '{server}') t(n int)",
        *(
            f"SELECT * FROM parquet_{function}('{path}', server => '{server}')"
            for function in ("file_metadata", "schema", "row_groups", "column_chunks")
        ),
        *(
            f"SELECT * FROM parquet_{function}('{path}', 'n', '{server}')"
            for function in ("statistics", "integer_statistics")
        ),
    ]


def test_an_s3_path_needs_only_usage_on_the_server(db, proxy, server, user, path):
    statements = ways_to_name(db, server, path)
    with db.acting_as(db.role()):
        assert {db.error(statement)[0] for statement in statements} == {DENIED}
    assert not proxy.take_requests()
    with db.acting_as(user):
        for statement in statements:
            db.run(statement)


@pytest.mark.parametrize("other", ["PG_VERSION", "{url}/b/f", "file:///f", "S3://b/f"])
def test_any_other_path_needs_the_file_role(db, proxy, server, user, other):
    statements = ways_to_name(db, server, other.format(url=proxy.url))
    with db.acting_as(user):
        for statement in statements:
            code, message = db.error(statement)
            assert (code, "pg_read_server_files" in message) == (DENIED, True), statement
    assert not proxy.take_requests()


def test_no_local_path_hides_among_s3_paths(db, proxy, server, user, path):
    local = db.save(numbers_file(99))
    with db.acting_as(user):
        table = db.table(path, "n int", server)
        change = f"ALTER FOREIGN TABLE {table} OPTIONS (SET filename %s)"
        for value in (
            f"{path} {local}",
            f'"{path}"\t"{local}"',
            f'"{path}" PG_VERSION',
            f" {path} PG_VERSION",
            f"{path} {proxy.url}/f",
        ):
            assert db.error(change, value)[0] == DENIED, value
        # Each of these is one key, which the bucket does not have.
        for value in f"{path} PG_VERSION", f'{path} "{local}', f"{path}/../../../..{local}":
            db.run(change, value)
            assert db.error(f"SELECT * FROM {table}")[0] in ("58P01", "HV00A"), value
        assert db.error(f"ALTER FOREIGN TABLE {table} OPTIONS (files_func 'f')")[0] == DENIED


@pytest.mark.parametrize(
    "option", ["endpoint 'http://127.0.0.1:1'", "use_environment_credentials 'on'", "ca_file 'x'"]
)
def test_server_options_that_need_the_file_role(db, option):
    owner = db.role("USAGE ON FOREIGN DATA WRAPPER parquet_fdw")
    with db.acting_as(owner):
        server = db.server(region="eu-west-1", url_style="path")
        assert db.error(f"ALTER SERVER {server} OPTIONS ({option})")[0] == DENIED
        assert (
            db.error(f"CREATE SERVER other FOREIGN DATA WRAPPER parquet_fdw OPTIONS ({option})")[0]
            == DENIED
        )
    db.run(f"GRANT pg_read_server_files TO {owner}")
    with db.acting_as(owner):
        db.run(f"ALTER SERVER {server} OPTIONS ({option})")


@pytest.mark.parametrize(
    ("option", "code"),
    [
        ("region 'x.example/'", "22023"),
        ("region ''", "22023"),
        ("url_style 'x'", "22023"),
        ("endpoint 'ftp://h'", "22023"),
        ("endpoint 'http://me:hunter2@h'", "22023"),
        ("endpoint 'http://h/?a'", "22023"),
        ("endpoint 'http://'", "22023"),
        ("access_key_id 'hunter2'", "HV00J"),
        ("session_token 'hunter2'", "HV00J"),
        (
            "access_key_id 'a', secret_access_key 'b', session_token E'hunter2\\r\\nHost: x'",
            "22023",
        ),
    ],
)
def test_invalid_options_are_refused_without_quoting_secrets(db, option, code):
    is_for_mapping = "key" in option or "token" in option
    start = (
        "CREATE USER MAPPING FOR PUBLIC SERVER parquet"
        if is_for_mapping
        else "ALTER SERVER parquet"
    )
    actual, message = db.error(f"{start} OPTIONS ({option})")
    assert (actual, "hunter2" in message) == (code, False)


@pytest.mark.parametrize("mode", [{}, PARALLEL])
def test_each_reader_uses_their_own_mapping_whatever_is_cached(db, minio, server, path, mode):
    table = db.table(path, "n int", server)
    anonymous, limited, entitled = (db.role(f"SELECT ON {table}") for _ in range(3))
    db.map_user(
        limited, server, minio.temporary_keys(["s3:ListBucket"], path.removesuffix("/t/f.parquet"))
    )
    db.map_user(entitled, server, minio.keys)
    listed = db.table(path.removesuffix("f.parquet"), "n int", server)
    db.run(f"GRANT SELECT ON {listed} TO PUBLIC")
    for name in table, listed:
        db.run(f"PREPARE {name} AS SELECT count(*) FROM {name}")
        with db.settings(mode):
            for role in anonymous, limited:
                with db.acting_as(entitled):
                    assert db.value(f"EXECUTE {name}") == 3
                with db.acting_as(role):
                    assert db.error(f"EXECUTE {name}")[0] == DENIED
                    assert db.error(f"EXPLAIN SELECT * FROM {name} WHERE n > 5")[0] == DENIED


@pytest.mark.parametrize("mode", [{}, PARALLEL])
def test_a_view_reads_with_its_owners_mapping(db, server, user, path, mode):
    reader = db.role()
    with db.acting_as(user):
        table = db.table(path, "n int", server)
        db.run(
            f"CREATE VIEW {table}_view AS SELECT * FROM {table}; GRANT SELECT ON {table}, {table}_view TO {reader}"
        )
    with db.acting_as(reader), db.settings(mode):
        assert db.value(f"SELECT sum(n) FROM {table}_view") == 6
        assert db.column(f"SELECT n FROM {table}_view WHERE n > 2") == [3]
        assert db.error(f"SELECT * FROM {table}")[0] == DENIED
    if db.connection.server_version >= 150000:
        db.run(f"ALTER VIEW {table}_view SET (security_invoker)")
        with db.acting_as(reader):
            assert db.error(f"SELECT sum(n) FROM {table}_view")[0] == DENIED


def test_an_owner_who_loses_usage_cannot_read(db, minio, server, user, path):
    db.map_user("PUBLIC", server, minio.keys)
    with db.acting_as(user):
        table = db.table(path, server=server)
    db.run(f"REVOKE USAGE ON FOREIGN SERVER {server} FROM {user}")
    with db.acting_as(user):
        code, message = db.error(f"SELECT * FROM {table}")
    assert (code, "USAGE" in message) == (DENIED, True)


def test_row_security_on_a_parent_of_remote_partitions(db, minio, server, path):
    db.map_user("PUBLIC", server, minio.keys)
    db.run(
        f"""CREATE TABLE guarded (n int) PARTITION BY RANGE (n);
        CREATE FOREIGN TABLE guarded_part PARTITION OF guarded DEFAULT SERVER {server} OPTIONS (filename '{path}');
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY odd ON guarded USING (n % 2 = 1)"""
    )
    with (
        db.acting_as(db.role("SELECT ON guarded")),
        db.settings({"enable_partitionwise_aggregate": "on"}),
    ):
        assert db.column("SELECT n FROM guarded WHERE 1 / (n - 2) <> 0") == [1, 3]
        assert db.value("SELECT sum(n) FROM guarded") == 4
        assert db.error("SELECT * FROM guarded_part")[0] == DENIED


def test_files_func_needs_the_file_role_even_for_s3(db, server, user, path):
    db.run(
        f"CREATE FUNCTION s3_files(jsonb) RETURNS text[] LANGUAGE sql AS $$SELECT ARRAY['{path}']$$"
    )
    table = db.table("unused", "n int", server, files_func="s3_files")
    db.run(f"GRANT SELECT ON {table} TO {user}")
    with db.acting_as(user):
        assert db.value(f"SELECT sum(n) FROM {table}") == 6
    db.run(f"ALTER FOREIGN TABLE {table} OWNER TO {user}")
    assert db.error(f"SELECT sum(n) FROM {table}")[0] == DENIED
