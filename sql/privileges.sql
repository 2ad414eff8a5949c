CREATE ROLE regress_parquet_reader;
CREATE SCHEMA mine AUTHORIZATION regress_parquet_reader;
GRANT USAGE ON FOREIGN SERVER parquet TO regress_parquet_reader;
CREATE FUNCTION listed(jsonb) RETURNS text[] LANGUAGE sql
    AS $$SELECT ARRAY['parquet_fdw_regress/orders.parquet']$$;
CREATE FOREIGN TABLE by_function (id int) SERVER parquet OPTIONS (files_func 'listed');
CREATE FOREIGN TABLE mine.given (id int) SERVER parquet OPTIONS (files_func 'public.listed');
ALTER FOREIGN TABLE mine.given OWNER TO regress_parquet_reader;
CREATE VIEW order_count AS SELECT count(*) FROM orders;

CREATE TABLE guarded (id bigint, country text) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE guarded_part PARTITION OF guarded DEFAULT
    SERVER parquet OPTIONS (filename 'parquet_fdw_regress/orders.parquet');
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_japan ON guarded USING (lower(country) = 'jp');
GRANT SELECT ON by_function, order_count, guarded TO regress_parquet_reader;

-- Naming a path needs pg_read_server_files.
SET ROLE regress_parquet_reader;
CREATE FOREIGN TABLE mine.t (id int) SERVER parquet OPTIONS (filename 'PG_VERSION');
CREATE FOREIGN TABLE mine.t (id int) SERVER parquet OPTIONS (files_func 'listed');
IMPORT FOREIGN SCHEMA parquet_fdw_regress FROM SERVER parquet INTO mine;
SELECT import_parquet('t', 'mine', 'parquet', 'listed', NULL);
SELECT * FROM parquet_schema('PG_VERSION');
SELECT * FROM parquet_read_row_groups('PG_VERSION', '{}') t(id int);
SELECT count(*) FROM mine.given;

-- Querying needs only SELECT.
SELECT count(*) FROM orders;
SELECT * FROM order_count;

-- A reader cannot put a function of their own in place of the table's.
CREATE FUNCTION mine.listed(jsonb) RETURNS text[] LANGUAGE sql AS $$SELECT ARRAY['PG_VERSION']$$;
SET search_path = mine, public;
SELECT count(*) FROM by_function;

-- Row security comes first, although the hidden values are in the same dictionary.
CREATE FUNCTION mine.peek(text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.0001
    AS $$BEGIN RAISE NOTICE 'saw %', $1; RETURN false; END$$;
SELECT * FROM guarded WHERE peek(country);
SET enable_partitionwise_aggregate = on;
SELECT count(*) FROM guarded WHERE peek(country);
EXPLAIN (COSTS OFF) SELECT * FROM guarded WHERE id < 5.5;
EXPLAIN (COSTS OFF) SELECT * FROM guarded WHERE id < 5;

RESET ROLE;
GRANT pg_read_server_files TO regress_parquet_reader;
SET ROLE regress_parquet_reader;
SELECT count(*) FROM mine.given;
SELECT num_rows FROM parquet_file_metadata('parquet_fdw_regress/orders.parquet');

RESET ROLE;
SET client_min_messages = warning;
DROP OWNED BY regress_parquet_reader;
DROP ROLE regress_parquet_reader;
