\echo Use "ALTER EXTENSION parquet_fdw UPDATE" to load this file. \quit

-- Version 1.0 let anyone store these options, and ignored them. Setting them now needs privileges.
DO $$
DECLARE
    stored record;
    own_path text := pg_catalog.current_setting('search_path');
BEGIN
    -- Others may have put functions and operators into the extension's schema.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    FOR stored IN
        WITH servers AS (
            SELECT s.* FROM pg_foreign_server s
            JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw
            JOIN pg_proc handler ON handler.oid = w.fdwhandler
            WHERE handler.prosrc = 'parquet_fdw_handler'
        ), objects AS (
            SELECT format('SERVER %I', srvname) AS name, srvoptions AS options,
                   ARRAY['catalog_uri', 'catalog_token_uri'] AS guarded
            FROM servers
            UNION ALL
            SELECT format('USER MAPPING FOR %s SERVER %I',
                          CASE umuser WHEN 0 THEN 'PUBLIC' ELSE umuser::regrole::text END, srvname),
                   umoptions, ARRAY['credential_chain', 'profile', 'role_arn']
            FROM servers JOIN pg_user_mapping ON umserver = servers.oid
        )
        SELECT name, string_agg('DROP ' || option_name, ', ') AS drops
        FROM objects, pg_options_to_table(options)
        WHERE option_name = ANY (guarded)
        GROUP BY name
    LOOP
        RAISE WARNING 'dropping options that had no effect: ALTER % OPTIONS (%)', stored.name, stored.drops;
        EXECUTE format('ALTER %s OPTIONS (%s)', stored.name, stored.drops);
    END LOOP;
    PERFORM set_config('search_path', own_path, true);
END
$$;

-- A session that still has the old library lacks this name, and so cannot store them anew.
CREATE OR REPLACE FUNCTION parquet_fdw_validator(text[], oid) RETURNS void
    LANGUAGE C STRICT AS 'MODULE_PATHNAME', 'parquet_fdw_validator_1_1';

-- These functions check their caller's privileges themselves.

CREATE FUNCTION parquet_export(
        query text, path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
    RETURNS TABLE (path text, num_rows bigint, bytes bigint)
    LANGUAGE C ROWS 1 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_archive(
        partition regclass, path text, server name, options jsonb DEFAULT '{}')
    RETURNS TABLE (path text, num_rows bigint, bytes bigint)
    LANGUAGE C ROWS 1 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_restore(partition regclass) RETURNS bigint
    LANGUAGE C STRICT AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_fdw_session_stats()
    RETURNS TABLE (
        files_opened bigint, bytes_read bigint, requests bigint, retries bigint,
        wait_ms double precision, footer_cache_hits bigint)
    LANGUAGE C PARALLEL RESTRICTED ROWS 1 AS 'MODULE_PATHNAME';

CREATE VIEW parquet_session_stats AS SELECT * FROM parquet_fdw_session_stats();
GRANT SELECT ON parquet_session_stats TO PUBLIC;

CREATE FUNCTION parquet_refresh(foreign_table regclass)
    RETURNS TABLE (column_name text, action text, type text, reason text)
    LANGUAGE C STRICT ROWS 1 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_files(path text, server name DEFAULT NULL)
    RETURNS TABLE (path text, bytes bigint, modified timestamptz, num_rows bigint, error text)
    LANGUAGE C ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_table_files(foreign_table regclass)
    RETURNS TABLE (path text, bytes bigint, modified timestamptz, num_rows bigint, error text)
    LANGUAGE C STRICT ROWS 100 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_peek(path text, max_rows bigint DEFAULT 10, server name DEFAULT NULL)
    RETURNS SETOF jsonb
    LANGUAGE C ROWS 10 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_verify(foreign_table regclass)
    RETURNS TABLE (path text, problem text, row_number bigint)
    LANGUAGE C STRICT ROWS 10 AS 'MODULE_PATHNAME';

CREATE FUNCTION parquet_table_history(foreign_table regclass)
    RETURNS TABLE (
        version bigint, committed_at timestamptz, operation text, is_current boolean, refs text[])
    LANGUAGE C STRICT ROWS 100 AS 'MODULE_PATHNAME';
