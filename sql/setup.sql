CREATE EXTENSION parquet_fdw;
CREATE SERVER parquet FOREIGN DATA WRAPPER parquet_fdw;

-- The server may be unable to read the source tree, so the files go into its own directory.
COPY (SELECT WHERE false) TO PROGRAM 'mkdir -p parquet_fdw_regress';
\lo_import test/data/orders.parquet
\set orders :LASTOID
\lo_import test/data/every_type.parquet
\set every_type :LASTOID
SELECT lo_create(0) AS empty, lo_from_bytea(0, lo_get(:orders, 0, 5000)) AS cut \gset
SELECT name, lo_export(object, 'parquet_fdw_regress/' || name || '.parquet')
FROM (VALUES ('orders', :orders), ('every_type', :every_type), ('empty', :empty), ('cut', :cut))
    AS files(name, object);

CREATE FOREIGN TABLE orders () SERVER parquet
    OPTIONS (filename 'parquet_fdw_regress/orders.parquet');
