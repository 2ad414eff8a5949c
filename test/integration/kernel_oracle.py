"""Compares what kernels make of each row of a table with what PostgreSQL makes of its heap copy."""

from heap_oracle import outcome

# Only so many of the rows that fail in the same way are tried, since each takes a query.
TRIED_FOR_EACH_ERROR = 6


def outcomes_by_row(db, heap, call):
    """Two dictionaries by id: of the results as text, and of the errors' SQLSTATEs."""
    db.run(
        f"""CREATE OR REPLACE FUNCTION pg_temp.outcomes() RETURNS TABLE (_id int, _text text, _error text)
        LANGUAGE plpgsql AS $body$ DECLARE _row {heap}; BEGIN
            FOR _row IN TABLE {heap} LOOP
                _id := _row.id; _text := NULL; _error := NULL;
                BEGIN
                    SELECT ({call})::text INTO _text FROM (SELECT _row.* OFFSET 0) one_row;
                EXCEPTION WHEN OTHERS THEN
                    _error := SQLSTATE;
                END;
                RETURN NEXT;
            END LOOP;
        END $body$; SET plan_cache_mode = force_generic_plan"""
    )
    rows = db.run("SELECT * FROM pg_temp.outcomes()")
    db.run("RESET plan_cache_mode")
    return (
        {id_: text for id_, text, error in rows if not error},
        {id_: error for id_, _, error in rows if error},
    )


def query_of_kernels(db, heap, call, ids):
    """An aggregate's argument is computed by kernels, and the extreme of one row is its value."""
    kind = db.value(f"SELECT pg_typeof((SELECT {call} FROM {heap} LIMIT 0))::text")
    extreme = "bool_or" if kind == "boolean" else "min"
    return (
        f"SELECT id, {extreme}({call})::text FROM {{}} "
        f"WHERE id = ANY('{{ {','.join(map(str, ids))} }}') GROUP BY id"
    )


def check_call(db, table, heap, call):
    """Returns the scan, as EXPLAIN shows it, and the results of the rows that raise no error."""
    results, errors = outcomes_by_row(db, heap, call)
    assert results, f"{call} fails for every row: {set(errors.values())}"
    query = query_of_kernels(db, heap, call, results)
    actual = dict(db.run(query.replace("{}", table, 1)))
    wrong = [id_ for id_ in results if actual[id_] != results[id_]]
    assert not wrong, [
        (db.value(f"SELECT t::text FROM {heap} t WHERE id = {id_}"), actual[id_], results[id_])
        for id_ in wrong[:3]
    ]
    for error in set(errors.values()):
        failing = [id_ for id_ in errors if errors[id_] == error]
        for id_ in failing[:: len(failing) // TRIED_FOR_EACH_ERROR + 1]:
            one_row = query_of_kernels(db, heap, call, [id_]).replace("{}", table, 1)
            assert outcome(db, one_row, "{}") == error, f"{call} for row {id_}"
    scan = db.scan(query.replace("{}", table, 1), "ANALYZE, VERBOSE")
    assert "Pushed Aggregates" in scan
    return scan, results


def check_kernel(db, table, heap, call, most_by_host):
    """Also checks that PostgreSQL computes at most a share of the rows."""
    scan, results = check_call(db, table, heap, call)
    assert "Row by Row" not in scan
    assert scan["Values Computed Row by Row"] <= most_by_host * len(results)
