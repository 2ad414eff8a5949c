-- Reports and subqueries on the events, in the form of queries.sql.

-- shape/rollup
SELECT country, device, count(*), sum(price) FROM events GROUP BY ROLLUP (country, device) ORDER BY country, device;
-- shape/percentiles
SELECT country, percentile_cont(0.5) WITHIN GROUP (ORDER BY duration_ms),
       percentile_cont(0.95) WITHIN GROUP (ORDER BY duration_ms) FROM events GROUP BY country ORDER BY country;
-- shape/latest_for_each
SELECT count(*), sum(bytes)
FROM (SELECT DISTINCT ON (product_id) product_id, bytes FROM events ORDER BY product_id, ts DESC, id) latest;
-- shape/top_three_for_each
SELECT country, id FROM (SELECT country, id, row_number() OVER (PARTITION BY country ORDER BY bytes DESC, id) AS n
                         FROM events) ranked WHERE n <= 3 ORDER BY country, id;
-- shape/distinct_pairs
SELECT count(DISTINCT (product_id, device)) FROM events;
-- shape/listed_values
SELECT country, string_agg(DISTINCT device, ',' ORDER BY device) FROM events GROUP BY country ORDER BY country;
-- shape/first_and_last_day
SELECT min(day), max(day), min(status), max(status) FROM events;
-- shape/nearly_unique_groups
SELECT user_id, product_id, count(*) AS n, sum(bytes) AS b FROM events
GROUP BY user_id, product_id ORDER BY n DESC, b DESC, user_id LIMIT 10;
-- shape/two_levels
SELECT visits, count(*) FROM (SELECT user_id, count(*) AS visits FROM events GROUP BY user_id) per_user
GROUP BY visits ORDER BY visits;

-- log/ninety_sums
SELECT sum(quantity + 0), sum(quantity + 1), sum(quantity + 2), sum(quantity + 3), sum(quantity + 4),
       sum(quantity + 5), sum(quantity + 6), sum(quantity + 7), sum(quantity + 8), sum(quantity + 9),
       sum(quantity + 10), sum(quantity + 11), sum(quantity + 12), sum(quantity + 13), sum(quantity + 14),
       sum(quantity + 15), sum(quantity + 16), sum(quantity + 17), sum(quantity + 18), sum(quantity + 19),
       sum(quantity + 20), sum(quantity + 21), sum(quantity + 22), sum(quantity + 23), sum(quantity + 24),
       sum(quantity + 25), sum(quantity + 26), sum(quantity + 27), sum(quantity + 28), sum(quantity + 29),
       sum(quantity + 30), sum(quantity + 31), sum(quantity + 32), sum(quantity + 33), sum(quantity + 34),
       sum(quantity + 35), sum(quantity + 36), sum(quantity + 37), sum(quantity + 38), sum(quantity + 39),
       sum(quantity + 40), sum(quantity + 41), sum(quantity + 42), sum(quantity + 43), sum(quantity + 44),
       sum(quantity + 45), sum(quantity + 46), sum(quantity + 47), sum(quantity + 48), sum(quantity + 49),
       sum(quantity + 50), sum(quantity + 51), sum(quantity + 52), sum(quantity + 53), sum(quantity + 54),
       sum(quantity + 55), sum(quantity + 56), sum(quantity + 57), sum(quantity + 58), sum(quantity + 59),
       sum(quantity + 60), sum(quantity + 61), sum(quantity + 62), sum(quantity + 63), sum(quantity + 64),
       sum(quantity + 65), sum(quantity + 66), sum(quantity + 67), sum(quantity + 68), sum(quantity + 69),
       sum(quantity + 70), sum(quantity + 71), sum(quantity + 72), sum(quantity + 73), sum(quantity + 74),
       sum(quantity + 75), sum(quantity + 76), sum(quantity + 77), sum(quantity + 78), sum(quantity + 79),
       sum(quantity + 80), sum(quantity + 81), sum(quantity + 82), sum(quantity + 83), sum(quantity + 84),
       sum(quantity + 85), sum(quantity + 86), sum(quantity + 87), sum(quantity + 88), sum(quantity + 89)
FROM events;
-- log/first_and_last_date
SELECT min(day), max(day) FROM events;
-- log/by_unsorted_bigint
SELECT user_id FROM events WHERE user_id = 700002100000;
-- log/unique_numbers
SELECT id, bytes, count(*) AS n, sum(quantity) FROM events GROUP BY id, bytes ORDER BY n DESC, id LIMIT 10;
-- log/unique_strings
SELECT user_id, url, count(*) AS n FROM events GROUP BY user_id, url ORDER BY n DESC, user_id, url LIMIT 10;

-- subquery/not_in
SELECT count(*) FROM events WHERE user_id NOT IN (SELECT user_id FROM events WHERE status = 500);
-- subquery/in_under_or
SELECT count(*) FROM events
WHERE id < 300000 AND (status = 404 OR user_id IN (SELECT user_id FROM events WHERE quantity = 1));
-- subquery/exists_under_or
SELECT count(*) FROM products p
WHERE p.id < 5 OR EXISTS (SELECT 1 FROM events e WHERE e.product_id = p.id AND e.bytes > p.id * 10);
-- subquery/count_for_each
SELECT sum((SELECT count(*) FROM events e WHERE e.product_id = p.id)) FROM products p;
-- subquery/lateral_latest
SELECT sum(l.bytes) FROM products p,
LATERAL (SELECT bytes FROM events e WHERE e.product_id = p.id ORDER BY ts DESC, e.id LIMIT 1) l;
-- subquery/float_average
SELECT count(*) FROM events o
WHERE id < 200000 AND duration_ms > (SELECT avg(duration_ms) FROM events e WHERE e.country = o.country);

-- window/running_sum
SELECT max(total) FROM (SELECT sum(bytes) OVER (PARTITION BY country ORDER BY id) AS total
                        FROM events WHERE id < 2000000) running;
