-- Options
CREATE FOREIGN TABLE bad (id int) SERVER parquet;
CREATE FOREIGN TABLE bad (id int) SERVER parquet OPTIONS (filenme 'x');
CREATE FOREIGN TABLE bad (id int) SERVER parquet OPTIONS (filename 'x', read_mode 'fast');
CREATE FOREIGN TABLE bad (id int) SERVER parquet OPTIONS (filename 'x', use_statistics 'maybe');
CREATE FOREIGN TABLE bad (id int) SERVER parquet OPTIONS (filename 'x', path_pattern '{a');
CREATE FOREIGN TABLE bad (id int OPTIONS (source 'other')) SERVER parquet OPTIONS (filename 'x');

-- Files
CREATE FOREIGN TABLE bad (id int) SERVER parquet OPTIONS (filename 'parquet_fdw_regress/none');
SELECT * FROM bad;
\echo :SQLSTATE
ALTER FOREIGN TABLE bad OPTIONS (SET filename 'parquet_fdw_regress/empty.parquet');
SELECT * FROM bad;
\echo :SQLSTATE
ALTER FOREIGN TABLE bad OPTIONS (SET filename 'parquet_fdw_regress/cut.parquet');
SELECT count(*) FROM bad;
\echo :SQLSTATE

-- Columns
ALTER FOREIGN TABLE bad OPTIONS (SET filename 'parquet_fdw_regress/orders.parquet');
ALTER FOREIGN TABLE bad ALTER id TYPE numeric(3), ADD day int, ADD contry text;
SELECT max(id) FROM bad;
\echo :SQLSTATE
SELECT day FROM bad;
\echo :SQLSTATE
SELECT id, contry FROM bad LIMIT 1;
