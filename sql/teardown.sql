COPY (SELECT WHERE false) TO PROGRAM 'rm -r parquet_fdw_regress';
SET client_min_messages = warning;
DROP EXTENSION parquet_fdw CASCADE;
SELECT count(*) FROM pg_event_trigger;
