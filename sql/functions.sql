SET datestyle = ISO;
\pset null (null)
\set orders '''parquet_fdw_regress/orders.parquet'''
\set every_type '''parquet_fdw_regress/every_type.parquet'''

SELECT * FROM parquet_file_metadata(:orders, 'parquet');
SELECT * FROM parquet_schema(:every_type);
SELECT * FROM parquet_row_groups(:orders) LIMIT 2;
SELECT * FROM parquet_column_chunks(:orders, '{id, nothing}') WHERE row_group = 1 \gx
SELECT path, is_flat, null_count FROM parquet_column_chunks(:every_type, '{point, tags}', false);
SELECT * FROM parquet_statistics(:orders, 'day') LIMIT 2;
SELECT * FROM parquet_statistics(:orders, 'is_gift') OFFSET 8;
SELECT * FROM parquet_statistics(:every_type, 'tags');
SELECT * FROM parquet_statistics(:orders, 'nothing');
SELECT * FROM parquet_integer_statistics(:orders, 'id') LIMIT 2;
SELECT * FROM parquet_integer_statistics(:orders, 'day');
SELECT * FROM parquet_row_groups(NULL);
SELECT * FROM parquet_row_groups(:orders, 'no_such_server');

SELECT * FROM parquet_read_row_groups(:orders, '{7, 0, 3}') t(country text, id int)
WHERE id % 1000 = 1;
SELECT * FROM parquet_read_row_groups(:orders, '{}') t(id int);
SELECT * FROM parquet_read_row_groups('parquet_fdw_regress/cut.parquet', '{}') t(id int);

-- Group 1 does not fit this type, so these errors come before anything is decoded.
SELECT * FROM parquet_read_row_groups(:orders, '{1, 10}') t(id numeric(3));
SELECT * FROM parquet_read_row_groups(:orders, '{1, -1}') t(id numeric(3));
SELECT * FROM parquet_read_row_groups(:orders, '{1, NULL}') t(id numeric(3));
SELECT * FROM parquet_read_row_groups(:orders, '{1, 2, 1}') t(id numeric(3));
