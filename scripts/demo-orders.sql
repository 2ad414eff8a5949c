CREATE EXTENSION parquet_fdw;
CREATE SERVER parquet FOREIGN DATA WRAPPER parquet_fdw;
CREATE FOREIGN TABLE orders () SERVER parquet OPTIONS (filename :'file');
\echo
SELECT * FROM orders LIMIT 3;
SELECT country, count(*), sum(amount) FROM orders GROUP BY country ORDER BY 3 DESC;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id >= 9001;

\echo Old rows move from a heap partition into Parquet, and the table answers as before.
CREATE TABLE sales (LIKE orders) PARTITION BY RANGE (id);
CREATE TABLE sales_old PARTITION OF sales FOR VALUES FROM (MINVALUE) TO (9001);
CREATE TABLE sales_new PARTITION OF sales DEFAULT;
INSERT INTO sales SELECT * FROM orders;
SELECT num_rows, bytes FROM parquet_archive('sales_old', :'cold', 'parquet', '{"keep_heap": false}');
SELECT tableoid::regclass AS partition, count(*), sum(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC;
