"""Where the keys of encrypted files come from, and that each role has only its own."""

import json
import random

import psycopg2
import pytest
from conftest import NUMBERS, PARALLEL, SEED
from encrypted_writer import (
    KEYS,
    Encryption,
    as_base64,
    encrypted_file_bytes,
    key_material,
    keys_option,
    wrap,
)
from parquet_schema import column
from parquet_writer import Layout

WORKERS_ONLY = PARALLEL | {"parallel_leader_participation": "off"}
TOTAL = sum(range(2000))
KEY = as_base64(KEYS["small"])


def secret_file(**encryption):
    rows = [{"open": n, "secret": n} for n in range(2000)]
    fields = [column("open", "int32"), column("secret", "int32")]
    encryption = Encryption(**{"column_keys": {"secret": "small"}, **encryption})
    return encrypted_file_bytes(fields, rows, Layout(group_rows=500), encryption)


def secret_table(db, server, path=None):
    table = db.table(path or db.save(secret_file()), "open int, secret int", server)
    db.run(f"GRANT SELECT ON {table} TO PUBLIC; SELECT pg_sleep(0.03)")  # old enough to be cached
    return table


def key_function(db, marking="", condition="true", action="NULL"):
    """It knows each of KEYS by its id, and also wrapped by the master key "large"."""
    name = f"public.keys{next(NUMBERS)}"
    cases = " ".join(
        f"WHEN '{known}' THEN '\\x{key.hex()}'"
        for key_id, key in KEYS.items()
        for known in (key_id, wrap("large", key))
    )
    db.run(f"""
        CREATE FUNCTION {name}(key_id text, wrapped text) RETURNS bytea {marking} LANGUAGE plpgsql AS $$
        BEGIN
            {action};
            IF NOT ({condition}) THEN RETURN NULL; END IF;
            RETURN CASE coalesce(wrapped, key_id) {cases} END;
        END$$""")
    return name


def launches_workers(db, query):
    return any(node.get("Workers Launched") for node in db.nodes(query))


@pytest.fixture(params=["mapping", "function"])
def two_roles(db, request):
    """A server, a role with both keys, and one with only the footer's."""
    insider, outsider = db.role(), db.role()
    if request.param == "function":
        allowed = f"key_id = 'footer' OR current_user = '{insider}'"
        server = db.server(key_function=key_function(db, "PARALLEL SAFE", allowed))
    else:
        server = db.server()
        db.map_user(insider, server, {"encryption_keys": keys_option()})
        db.map_user("PUBLIC", server, {"encryption_keys": keys_option("footer")})
    return server, insider, outsider


@pytest.mark.parametrize("mode", [{}, WORKERS_ONLY], ids=["serial", "workers"])
def test_a_role_gains_nothing_from_the_one_before(db, two_roles, mode):
    server, insider, outsider = two_roles
    table = secret_table(db, server)
    # Statistics alone answer the second, and would tell that no value is so large.
    queries = [f"SELECT sum(secret) FROM {table}", f"SELECT open FROM {table} WHERE secret > 9999"]
    with db.settings(mode):
        for _ in range(2):
            with db.acting_as(insider):
                assert [db.run(query) for query in queries] == [[(TOTAL,)], []]
                assert launches_workers(db, queries[0]) == bool(mode)
            with db.acting_as(outsider):
                assert db.value(f"SELECT sum(open) FROM {table}") == TOTAL
                for query in queries:
                    assert 'missing key "small"' in db.error(query)[1]


def test_a_prepared_plan_is_made_again_for_another_role(db, two_roles):
    server, insider, outsider = two_roles
    table = secret_table(db, server)
    with db.acting_as(insider):
        db.run(f"PREPARE {table} AS SELECT open FROM {table} WHERE secret >= 1999")
        assert db.column(f"EXECUTE {table}") == [1999]
        assert db.scan(f"EXECUTE {table}", "COSTS OFF")["Row Groups Pruned"] == 3
    with db.acting_as(outsider):
        assert db.scan(f"EXECUTE {table}", "COSTS OFF")["Row Groups Pruned"] == 0
        assert db.error(f"EXECUTE {table}")[0] == "42501"


def test_a_dropped_key_stops_working_at_once(db):
    server = db.server({"encryption_keys": keys_option()})
    table = secret_table(db, server)
    db.run(f"PREPARE {table} AS SELECT open FROM {table} WHERE secret >= 1999; EXECUTE {table}")
    change = f"ALTER USER MAPPING FOR CURRENT_USER SERVER {server} OPTIONS (SET encryption_keys %s)"
    db.run(change, keys_option("footer"))
    assert db.scan(f"EXECUTE {table}", "COSTS OFF")["Row Groups Pruned"] == 0
    assert db.error(f"EXECUTE {table}")[0] == "42501"
    db.run(change, "")
    assert 'missing key "footer"' in db.error(f"SELECT count(*) FROM {table}")[1]


def test_a_view_and_analyze_use_the_owner_s_keys(db, two_roles):
    server, insider, outsider = two_roles
    table = secret_table(db, server)
    with db.acting_as(insider):
        db.run(f"CREATE VIEW {table}_v AS TABLE {table}; GRANT SELECT ON {table}_v TO PUBLIC")
    with db.acting_as(outsider):
        for mode in {}, WORKERS_ONLY:
            with db.settings(mode):
                assert db.run(f"SELECT sum(secret), current_user FROM {table}_v") == [
                    (TOTAL, outsider)
                ]
                assert launches_workers(db, f"SELECT sum(secret) FROM {table}_v") == bool(mode)
        both = f"SELECT (SELECT sum(secret) FROM {table}_v), (SELECT sum(secret) FROM {table})"
        assert db.error(both)[0] == "42501"
    assert db.error(f"ANALYZE {table}")[0] == "42501"
    db.run(f"ALTER FOREIGN TABLE {table} OWNER TO {insider}; ANALYZE {table}")
    assert db.value("SELECT count(*) FROM pg_stats WHERE tablename = %s", table) == 2


@pytest.mark.parametrize(
    "value",
    [
        KEY,
        f"{KEY}:id",
        f"id:{KEY[4:]}",
        f"id:{KEY * 3}",
        f'"id:{KEY}',
        f"a:{KEY} a:{KEY}",
        f"a: {KEY}",
    ],
)
def test_malformed_keys_are_refused_and_not_quoted(db, value):
    code, text = db.error(
        f"CREATE USER MAPPING FOR PUBLIC SERVER {db.server()} OPTIONS (encryption_keys %s)", value
    )
    assert code == "22023" and "encryption_keys" in text and KEY[4:12] not in text


@pytest.mark.parametrize(
    ("metadata", "key_id"),
    [
        ("arn:aws:kms:1", "arn:aws:kms:1"),
        ("a b", '"a b"'),
        ("clé", "clé"),
        (b"\xff\x00", "\\xff00"),
        ("{oops", "{oops"),
        ("", "*"),
        (None, "*"),
        ("unlisted", "*"),
    ],
)
def test_key_ids(db, metadata, key_id):
    data = secret_file(footer_key="small", metadata_of_key=lambda _: metadata)
    server = db.server({"encryption_keys": f"{keys_option('large')}\n{key_id}:{KEY}"})
    query = f"SELECT sum(secret) FROM {db.table(db.save(data), '', server)}"
    assert db.value(query) == TOTAL
    assert KEY not in str(db.nodes(query, "ANALYZE, VERBOSE"))


def wrapped_file(**changes):
    return secret_file(metadata_of_key=lambda name: key_material("large", KEYS[name], **changes))


def test_the_function_is_asked_once_for_each_statement_and_key(db):
    server = db.server(key_function=key_function(db, action="RAISE NOTICE '%', key_id"))
    for number in range(5):
        db.save(wrapped_file(), f"wrapped/{number}.parquet")
    table = secret_table(db, server, db.directory / "wrapped")
    for query, calls in [
        (f"SELECT sum(open) FROM {table}", 1),
        (f"SELECT sum(secret) FROM {table} a WHERE secret <= (SELECT max(secret) FROM {table})", 2),
    ] * 2:
        db.connection.notices.clear()
        assert db.value(query) == 5 * TOTAL
        assert db.connection.notices == ["NOTICE:  large\n"] * calls
    contexts = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'parquet_fdw keys'"
    assert db.value(contexts) == 0
    assert db.error(f"SELECT 1 / (secret - 7) FROM {table}")[0] == "22012"
    assert db.value(contexts) == 0


def test_a_function_that_is_not_parallel_safe_stays_out_of_workers(db):
    db.run(
        "CREATE TABLE audit (key_id text); CREATE TABLE heap AS SELECT generate_series(0, 1999) n"
    )
    restricted = key_function(db, "PARALLEL RESTRICTED")
    unsafe = key_function(db, action="INSERT INTO audit VALUES (key_id)")
    with db.settings(PARALLEL | {"plan_cache_mode": "force_generic_plan"}):
        for function in restricted, unsafe:
            table = secret_table(db, db.server(key_function=function))
            assert not launches_workers(db, f"SELECT sum(secret) FROM {table}")
            # The heap table makes the plan parallel, and the second run has not planned it.
            query = f"SELECT (SELECT sum(n) FROM heap) + sum(secret) FROM {table}"
            assert any(node["Node Type"] == "Gather" for node in db.nodes(query, "COSTS OFF"))
            db.run(f"PREPARE {table} AS {query}")
            assert [db.value(f"EXECUTE {table}") for _ in range(2)] == [2 * TOTAL] * 2
            assert launches_workers(db, f"EXECUTE {table}") == (function == restricted)


def test_a_plan_follows_the_function_s_marking(db):
    function = key_function(db, "PARALLEL SAFE")
    table = secret_table(db, db.server(key_function=function))
    with db.settings(PARALLEL):
        db.run(f"PREPARE {table} AS SELECT sum(secret) FROM {table}")
        assert launches_workers(db, f"EXECUTE {table}")
        db.run(f"ALTER FUNCTION {function} PARALLEL RESTRICTED")
        assert not launches_workers(db, f"EXECUTE {table}")


def test_privileges_of_the_key_function(db):
    function, role = key_function(db), db.role("USAGE ON FOREIGN DATA WRAPPER parquet_fdw")
    create = "CREATE SERVER refused FOREIGN DATA WRAPPER parquet_fdw OPTIONS (key_function %s)"
    assert db.error(create, function.removeprefix("public."))[0] == "22023"
    with db.acting_as(role):
        assert "pg_read_server_files" in db.error(create, function)[1]

    server = db.server(key_function=function)
    query = f"SELECT sum(secret) FROM {secret_table(db, server)}"
    db.run(f"REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC")
    with db.acting_as(role):
        assert f"no permission to execute {function}" in db.error(query)[1]
    for thing in f"FUNCTION {function}", f"SERVER {server}":
        assert db.value(query) == TOTAL
        db.run(f"ALTER {thing} OWNER TO {role}")
        assert "pg_read_server_files" in db.error(query)[1]
        db.run(f"ALTER {thing} OWNER TO CURRENT_USER")
    db.run(f"DROP FUNCTION {function}")
    assert db.error(query)[0] == "42883"
    assert db.run(f"TABLE {db.table(db.write(column('n', 'int32'), [1]), '', server)}") == [(1,)]


def test_the_caller_s_search_path_does_not_steer_the_function(db):
    function = key_function(db, condition="current_setting('search_path') = 'public, pg_temp'")
    table = secret_table(db, db.server(key_function=function))
    with db.settings({"search_path": "pg_temp"}):
        query = f"SELECT sum(secret), current_setting('search_path') FROM public.{table}"
        assert db.run(query) == [(TOTAL, "pg_temp")]


@pytest.mark.parametrize(
    ("returns", "body", "code"),
    [
        ("bytea", "'short'::bytea", "28000"),
        ("text", "'x'", "42P13"),
        ("bytea", "NULL::bytea", "42501"),
    ],
)
def test_a_function_that_gives_no_key(db, returns, body, code):
    name = f"public.keys{next(NUMBERS)}"
    db.run(f"CREATE FUNCTION {name}(text, text) RETURNS {returns} RETURN {body}")
    found, text = db.error(f"TABLE {secret_table(db, db.server(key_function=name))}")
    assert found == code and "short" not in text


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"masterKeyID": "medium"}, "28000"),
        ({"masterKeyID": "unknown"}, "42501"),
        ({"masterKeyID": 7}, "XX001"),
        ({"wrappedDEK": "AAAA"}, "28000"),
        ({"wrappedDEK": "?"}, "XX001"),
        ({"doubleWrapping": True}, "XX001"),
        ({"keyMaterialType": "PKMT2"}, "0A000"),
        ({"internalStorage": False}, "XX001"),
        ({"padding": "x" * 70_000}, "54000"),
    ],
)
def test_faulty_key_material(db, changes, code):
    server = db.server({"encryption_keys": keys_option()})
    table = db.table(db.save(wrapped_file(**changes)), "secret int", server)
    assert db.error(f"TABLE {table}")[0] == code


def test_damaged_files_of_key_material_give_clear_errors(db):
    """The JSON is parsed in the server, out of libFuzzer's reach."""
    middle = KEYS["medium"]
    material = key_material(
        "large",
        middle,
        doubleWrapping=True,
        wrappedKEK=wrap("large", middle),
        keyEncryptionKeyID=as_base64(b"medium"),
        wrappedDEK=wrap("medium", KEYS["small"]),
    )
    reference = {"keyMaterialType": "PKMT1", "internalStorage": False, "keyReference": "../k"}
    data = secret_file(footer_key="small", metadata_of_key=lambda _: json.dumps(reference))
    server = db.server({"encryption_keys": keys_option("large")})
    query = f"SELECT sum(secret) FROM {db.table(db.save(data, 'ext/f'), 'secret int', server)}"
    sound, chance, codes = json.dumps({"../k": material}).encode(), random.Random(SEED), set()
    pieces = [b"", b"A", b'"', b"\\", b"\0", b"\xff", b"\\u0000", b"{", b"[" * 50, b"=", b"null"]
    for trial in range(400):
        at = chance.randrange(len(sound))
        damaged = sound[:at] + chance.choice(pieces) + sound[at + chance.randrange(3) :]
        db.save(damaged if trial else sound, "ext/_KEY_MATERIAL_FOR_f.json")
        try:
            assert db.value(query) == TOTAL
        except psycopg2.Error as error:
            assert trial > 0
            codes.add(error.pgcode)
    assert {"XX001", "28000"} <= codes <= {"XX001", "28000", "42501", "0A000"}


def test_a_decrypted_footer_serves_its_own_query_and_no_other(db):
    table = secret_table(db, db.server({"encryption_keys": keys_option()}))
    footers = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'parquet_fdw footer'"
    before = db.value(footers)
    # The first execution follows its planning, and the second has a cached plan.
    db.run(f"PREPARE {table} AS SELECT count(*) FROM {table}")
    assert db.scan(f"EXECUTE {table}")["Bytes Read"] == 0
    assert db.scan(f"EXECUTE {table}")["Bytes Read"] > 0
    assert db.error(f"SELECT 1 / (secret - 7) FROM {table}")[0] == "22012"
    assert db.value(footers) == before


def test_the_search_for_a_missing_column_asks_for_no_key(db):
    db.write(column("id", "int32"), [1], "mixed/day=1/a")
    db.save(secret_file(), "mixed/day=2/b")
    server = db.server(key_function=key_function(db, "STABLE", action="RAISE NOTICE 'asked'"))
    table = db.table(db.directory / "mixed", "id int, secret int, day int", server)
    rows, said = db.messages(f"SELECT * FROM {table} WHERE day = 1")
    assert rows == [(1, None, 1)] and "asked" not in str(said)
