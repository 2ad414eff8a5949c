\echo Use "ALTER EXTENSION parquet_fdw UPDATE" to load this file. \quit

CREATE FUNCTION parquet_fdw_infer_columns() RETURNS event_trigger
    LANGUAGE C AS 'MODULE_PATHNAME';

CREATE EVENT TRIGGER parquet_fdw_infer_columns ON ddl_command_end
    WHEN TAG IN ('CREATE FOREIGN TABLE')
    EXECUTE FUNCTION parquet_fdw_infer_columns();

-- These functions check their caller's privileges themselves.

CREATE FUNCTION parquet_file_metadata(path text, server name DEFAULT NULL)
    RETURNS TABLE (
        num_rows bigint, num_row_groups integer, num_columns integer, created_by text,
        footer_bytes bigint, key_value_metadata jsonb)
    LANGUAGE C ROWS 1 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_schema(path text, server name DEFAULT NULL)
    RETURNS TABLE (
        path text[], physical_type text, logical_type text, converted_type text, repetition text,
        pg_type text)
    LANGUAGE C ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_row_groups(path text, server name DEFAULT NULL)
    RETURNS TABLE (
        row_group integer, num_rows bigint, uncompressed_bytes bigint, compressed_bytes bigint,
        file_offset bigint)
    LANGUAGE C ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_column_chunks(
        path text, columns text[] DEFAULT NULL, statistics boolean DEFAULT true,
        server name DEFAULT NULL)
    RETURNS TABLE (
        row_group integer, path text[], physical_type text, has_logical_type boolean,
        converted_type text, is_flat boolean, column_order text, codec text, encodings text[],
        num_values bigint, uncompressed_bytes bigint, compressed_bytes bigint,
        data_page_offset bigint, dictionary_page_offset bigint,
        min_value bytea, max_value bytea, legacy_min bytea, legacy_max bytea,
        null_count bigint, distinct_count bigint, is_min_exact boolean, is_max_exact boolean)
    LANGUAGE C AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_statistics(path text, column_name text, server name DEFAULT NULL)
    RETURNS TABLE (row_group integer, min text, max text, null_count bigint, unusable_reason text)
    LANGUAGE C ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_integer_statistics(path text, column_name text, server name DEFAULT NULL)
    RETURNS TABLE (row_group integer, min bigint, max bigint, null_count bigint)
    LANGUAGE C ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_read_row_groups(path text, groups integer[], server name DEFAULT NULL)
    RETURNS SETOF record
    LANGUAGE C AS 'MODULE_PATHNAME';
