-- Prepares a PostgreSQL 16 or later for analytics-agent. A superuser runs it with psql, once;
-- running it again is harmless:
--
--     ANALYTICS_OWNER_PASSWORD=... psql -U postgres -f db_init/init.sql
--
-- It does what only a superuser can. Tables come later, from the owner's migrations.

\set ON_ERROR_STOP on
\set password ''
\getenv password ANALYTICS_OWNER_PASSWORD
SELECT :'password' = '' AS no_password \gset
\if :no_password
    DO $$ BEGIN RAISE 'Set ANALYTICS_OWNER_PASSWORD to the password for analytics_owner.'; END $$;
\endif

-- CREATEROLE lets the owner give each workspace a reader login, and manage only those.
SELECT 'CREATE ROLE analytics_owner LOGIN CREATEROLE'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'analytics_owner') \gexec
ALTER ROLE analytics_owner PASSWORD :'password';
GRANT SET ON PARAMETER temp_file_limit TO analytics_owner;

-- Text sorts by code point, which is fast and the same everywhere, and `upper` knows Unicode.
SELECT 'CREATE DATABASE analytics OWNER analytics_owner TEMPLATE template0 ENCODING UTF8 '
    || CASE WHEN current_setting('server_version_num')::int >= 170000
            THEN $$LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8' LOCALE 'C'$$
            ELSE $$LOCALE_PROVIDER libc LC_COLLATE 'C' LC_CTYPE 'C.UTF-8'$$ END
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'analytics') \gexec

\connect analytics

BEGIN;
CREATE EXTENSION IF NOT EXISTS vector;
REVOKE ALL ON DATABASE analytics FROM PUBLIC;
REVOKE ALL ON SCHEMA public FROM PUBLIC;

-- A read-only transaction can still sleep, lock, signal, change settings and run SQL from a string.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'pg_catalog'::regnamespace
          AND has_function_privilege('public', oid, 'EXECUTE')
          AND NOT 'internal'::regtype = ANY (proargtypes)
          AND (provolatile = 'v' OR proname ~ '_to_xml|^pg_stat_get_|^(txid_current|pg_current_xact_id)$')
          AND proname NOT IN ('array_sample', 'array_shuffle', 'clock_timestamp', 'gen_random_uuid',
                              'random', 'random_normal', 'timeofday', 'uuidv4', 'uuidv7')
    LOOP
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', routine);
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO analytics_owner', routine);
    END LOOP;
END $$;
COMMIT;
