CREATE EXTENSION parquet_fdw;
CREATE SERVER parquet FOREIGN DATA WRAPPER parquet_fdw;
CREATE FOREIGN TABLE demo () SERVER parquet OPTIONS (filename :'file');
\echo
\d demo
SELECT * FROM demo LIMIT 5;
SELECT count(*) FROM demo;

\if :is_file
-- Finds the column whose bounds differ most between row groups, and one of its values.
\set ECHO none
WITH bounds AS (
    SELECT attname, s.row_group, s.min
    FROM pg_attribute, parquet_statistics(:'file', attname) s
    WHERE attrelid = 'demo'::regclass AND attnum > 0 AND attfdwoptions IS NULL
      AND atttypid <> 'bytea'::regtype AND s.min IS NOT NULL)
SELECT coalesce((
    SELECT format('WHERE %I = %L', attname, (array_agg(min ORDER BY row_group))[1])
    FROM bounds GROUP BY attname ORDER BY count(DISTINCT min) DESC, attname LIMIT 1), '')
    AS condition \gset
\set ECHO queries
EXPLAIN (COSTS OFF) SELECT * FROM demo :condition;
\endif
