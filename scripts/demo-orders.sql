CREATE EXTENSION parquet_fdw;
CREATE SERVER parquet FOREIGN DATA WRAPPER parquet_fdw;
CREATE FOREIGN TABLE orders () SERVER parquet OPTIONS (filename :'file');
\echo
SELECT * FROM orders LIMIT 3;
SELECT country, count(*), sum(amount) FROM orders GROUP BY country ORDER BY 3 DESC;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id >= 9001;
