-- What dashboards and BI tools send, in the form of queries.sql.

-- function/hour_buckets
SELECT floor(extract(epoch FROM ts) / 3600) * 3600 AS t, avg(duration_ms) FROM events GROUP BY t ORDER BY t;
-- function/price_bins
SELECT floor(price / 50.0) * 50.0 AS bin, count(*) FROM events GROUP BY bin ORDER BY bin;
-- function/year_and_month
SELECT CAST(trunc(extract(year FROM ts)) AS integer) AS y, CAST(trunc(extract(month FROM ts)) AS integer) AS m,
       sum(bytes) FROM events GROUP BY y, m ORDER BY y, m;
-- function/local_days
SELECT CAST(ts AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York' AS date) AS d, count(*)
FROM events GROUP BY d ORDER BY d;
-- function/one_local_day
SELECT count(*), sum(bytes) FROM events
WHERE CAST(ts AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Berlin' AS date) = date '2024-03-31';
-- function/text_parts
SELECT substr(request_id, 5, 2) AS head, count(*), avg(length(url)) FROM events GROUP BY head ORDER BY head;
-- function/ignoring_case
SELECT count(*) FROM events WHERE url ILIKE '%AUDIO/item-7%' OR upper(request_id) LIKE 'REQ-77%';
-- function/pattern
SELECT regexp_replace(url, '^https://[^/]+/([a-z]+)/.*$', '\1') AS aisle, count(*) FROM events GROUP BY aisle ORDER BY aisle;
-- function/next_page
SELECT id, ts, url FROM events WHERE (ts, id) > (timestamp '2024-06-01', 5) ORDER BY ts, id LIMIT 50;

-- more/rounded
SELECT round(duration_ms / 10) * 10 AS bin, count(*) FROM events GROUP BY bin ORDER BY bin;
-- more/remainders
SELECT abs(bytes - 1000000) % 100 AS r, max(greatest(quantity, status)), count(nullif(status, 200))
FROM events GROUP BY r ORDER BY r;
-- more/unit_prices
SELECT country, max(round(price / quantity, 2)) FROM events GROUP BY country ORDER BY country;
-- more/quotients
SELECT round(sum(price / quantity)) FROM events;
-- more/float_as_numeric
SELECT round(CAST(duration_ms AS numeric(18, 6)), -1) AS bin, count(*) FROM events GROUP BY bin ORDER BY bin;
-- more/weeks_from_sunday
SELECT date_trunc('week', ts + interval '1 day') - interval '1 day' AS week, count(*) FROM events GROUP BY week ORDER BY week;
-- more/next_month
SELECT count(*) FROM events WHERE ts + interval '1 month' > day + quantity * interval '1 day';
-- more/seconds_into_day
SELECT device, round(avg(extract(epoch FROM ts - date_trunc('day', ts)))) FROM events GROUP BY device ORDER BY device;
-- more/split_urls
SELECT split_part(url, '/', 4) AS aisle, count(*) FROM events GROUP BY aisle ORDER BY aisle;
-- more/labels
SELECT lower(country) || '-' || device AS label, count(*) FROM events GROUP BY label ORDER BY label;
-- more/cleaned
SELECT max(trim(replace(request_id, 'req-', ' '))), sum(strpos(url, '?')) FROM events;
-- more/matching
SELECT count(*) FROM events WHERE url ~ '.*audio/item-7[0-9]+.*';
