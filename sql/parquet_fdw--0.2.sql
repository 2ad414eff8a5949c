-- The objects that version 0.2 of adjust/parquet_fdw also has. CREATE EXTENSION runs this script
-- and then the update to 1.0, so new databases and migrated ones end up alike.
\echo Use "CREATE EXTENSION parquet_fdw" to load this file. \quit

CREATE FUNCTION parquet_fdw_handler() RETURNS fdw_handler
    LANGUAGE C STRICT AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_fdw_validator(text[], oid) RETURNS void
    LANGUAGE C STRICT AS 'MODULE_PATHNAME';

CREATE FOREIGN DATA WRAPPER parquet_fdw
    HANDLER parquet_fdw_handler VALIDATOR parquet_fdw_validator;

CREATE FUNCTION import_parquet(
    tablename text, schemaname text, servername text,
    func regproc, arg jsonb, options jsonb DEFAULT NULL) RETURNS void
    LANGUAGE C AS 'MODULE_PATHNAME';

CREATE FUNCTION import_parquet_explicit(
    tablename text, schemaname text, servername text, attnames text[], atttypes regtype[],
    func regproc, arg jsonb, options jsonb DEFAULT NULL) RETURNS void
    LANGUAGE C AS 'MODULE_PATHNAME', 'import_parquet_with_attrs';
