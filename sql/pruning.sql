SET datestyle = ISO;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id >= 9001;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE is_gift IS NULL;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE day BETWEEN '2024-03-01' AND '2024-03-02';
EXPLAIN (COSTS OFF, VERBOSE) SELECT id FROM orders
WHERE id IN (1, 4500, 5500) AND lower(country) = 'jp';
EXPLAIN (COSTS OFF) SELECT country, avg(amount) FROM orders WHERE id <= 2000
GROUP BY country HAVING count(*) > 1;
EXPLAIN (COSTS OFF) SELECT * FROM orders ORDER BY day DESC LIMIT 3;

SET parquet_fdw.enable_pruning = off;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id >= 9001;
