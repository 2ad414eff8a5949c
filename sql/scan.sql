SET datestyle = ISO;
SELECT * FROM orders LIMIT 3;
SELECT country, count(*), sum(amount) FROM orders GROUP BY country ORDER BY country;

-- Whole rows, system columns, and no columns at all
SELECT o, tableoid::regclass FROM orders o WHERE id = 10000 AND tableoid <> 0;
SELECT count(*) FROM (SELECT FROM orders OFFSET 0) s;

-- Dropped, renamed and re-cased columns
CREATE FOREIGN TABLE renamed (gone int, "ID" int, total float8 OPTIONS (column_name 'amount'))
    SERVER parquet OPTIONS (filename 'parquet_fdw_regress/orders.parquet', read_mode 'range');
ALTER FOREIGN TABLE renamed DROP gone;
SELECT r FROM renamed r WHERE "ID" = 2;

-- Rescans and lateral references
SELECT v, o.* FROM (VALUES (9999), (3)) t(v),
    LATERAL (SELECT id, v + id AS sum FROM orders WHERE id >= v LIMIT 2) o;

-- Cursors
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT id FROM orders;
MOVE 2999 FROM c;
FETCH 2 FROM c;
FETCH PRIOR FROM c;
COMMIT;

-- As the source of a change, and not as its target
CREATE TEMP TABLE copied AS SELECT id, 0.0 AS amount FROM orders WHERE id < 3;
UPDATE copied c SET amount = o.amount FROM orders o WHERE o.id = c.id RETURNING c.*;
DELETE FROM orders;

-- In parallel
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET max_parallel_workers_per_gather = 1;
EXPLAIN (COSTS OFF) SELECT id FROM orders WHERE is_gift;
SELECT count(*), sum(id) FROM (SELECT id FROM orders WHERE is_gift OFFSET 0) s;
