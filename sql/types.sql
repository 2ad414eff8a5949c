SET datestyle = ISO;
SET timezone = UTC;
CREATE FOREIGN TABLE every_type () SERVER parquet
    OPTIONS (filename 'parquet_fdw_regress/every_type.parquet');
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = 'every_type'::regclass AND attnum > 0 ORDER BY attnum;
\pset null (null)
SELECT * FROM every_type \gx

CREATE TYPE xy AS (y real, x bigint);
CREATE FOREIGN TABLE declared (
    tiny numeric(5, 1), price int, name char(5), instant timestamp, tags jsonb, point xy,
    y float8 OPTIONS (column_name 'point.y'), n int OPTIONS (source 'row_number'))
    SERVER parquet OPTIONS (filename 'parquet_fdw_regress/every_type.parquet');
SELECT * FROM declared;
