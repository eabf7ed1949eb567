DELETE FROM items WHERE id = 1
UPDATE items SET name = 'x' RETURNING *
INSERT INTO items SELECT * FROM items
MERGE INTO items USING (SELECT 1 AS n) s ON id = n WHEN MATCHED THEN UPDATE SET price = 1
TRUNCATE items
DROP TABLE IF EXISTS items CASCADE
ALTER TABLE items RENAME TO things
CREATE TABLE things (n int)
CREATE TEMPORARY TABLE things AS SELECT 1
CREATE FUNCTION f() RETURNS int AS 'SELECT 1' LANGUAGE sql
GRANT SELECT ON items TO PUBLIC
WITH d AS (DELETE FROM items RETURNING id) TABLE d
WITH a AS (SELECT 1), i AS (INSERT INTO items (id) VALUES (7) RETURNING id) SELECT * FROM a
WITH a AS (SELECT 1) UPDATE items SET price = 9
SELECT id INTO things FROM items
SELECT * FROM items FOR SHARE
SELECT * FROM (SELECT * FROM items FOR NO KEY UPDATE SKIP LOCKED) locked
SELECT 1; TRUNCATE items
SELECT 'x\'; TRUNCATE items; --'
SELECT $a$ $b$ $a$; TRUNCATE items; -- $b$
ROLLBACK; DELETE FROM items
-- hidden \r DELETE FROM items
SET TRANSACTION READ WRITE
SET ROLE analytics_owner
DO 'BEGIN DELETE FROM items; END'
PREPARE p AS DELETE FROM items
LISTEN news
LOCK items IN ACCESS EXCLUSIVE MODE
COPY items FROM STDIN
COPY items TO '/dev/null'
EXPLAIN (ANALYZE) UPDATE items SET price = 1
EXPLAIN ANALYZE WITH d AS (DELETE FROM items RETURNING id) SELECT * FROM d
EXPLAIN SELECT 1; DELETE FROM items
EXPLAIN ANALYZE SELECT pg_sleep(0)
SELECT pg_sleep /* apart */ (0)
SELECT PG_CATALOG."pg_sleep"(0)
SELECT U&"\0070g_sleep"(0)
SELECT U&"!0070g_sleep" UESCAPE '!' (0)
SELECT (0::float8).pg_sleep
SELECT n . PG_SLEEP FROM unnest('{0}'::float8[]) n
SELECT * FROM items, LATERAL pg_sleep(0)
SELECT * FROM ROWS FROM (pg_sleep(0))
SELECT 1 ORDER BY set_config('role', 'none', true)
SELECT pg_advisory_xact_lock(7)
SELECT pg_ls_dir('.')
SELECT lo_import('PG_VERSION')
SELECT setseed(0.5)
SELECT txid_current()
SELECT pg_stat_get_live_tuples(1259)
SELECT schema_to_xml('ledger', true, true, '')
SELECT query_to_xml('SELECT 2', true, true, '')
SELECT * FROM pg_shadow
SELECT * FROM ledger.executions
SELECT * FROM catalog.workspaces
SELECT (SELECT count(*) FROM "ledger"."links")
SELECT 1 WHERE EXISTS (TABLE pg_catalog.pg_authid)
WITH early AS (SELECT * FROM pg_authid), pg_authid AS (SELECT 1) SELECT * FROM early
WITH pg_authid AS (SELECT * FROM pg_authid) SELECT * FROM pg_authid
SELECT * FROM (WITH pg_authid AS (SELECT 1) SELECT 1) a, pg_authid
WITH "PG_AUTHID" AS (SELECT 1) SELECT * FROM PG_AUTHID
SELECT * FROM (items JOIN pg_authid ON true)
