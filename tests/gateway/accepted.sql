TABLE items
VALUES ('x', 1), ('y', 2) ORDER BY 2 DESC LIMIT 1
((SELECT 1)) EXCEPT ALL (SELECT 2)
WITH cheap AS MATERIALIZED (TABLE items) TABLE cheap
WITH items AS (SELECT max(price) FROM items) SELECT * FROM items
WITH pg_shadow AS (SELECT 1), later AS (SELECT * FROM pg_shadow) SELECT * FROM later
WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < 4) SEARCH DEPTH FIRST BY n SET o SELECT n FROM up
SELECT DISTINCT ON (kind) name FROM ITEMS ORDER BY kind, id USING >
SELECT kind, sum(price) FROM "items" GROUP BY DISTINCT CUBE (kind)
SELECT sum(id) OVER (ORDER BY id GROUPS 1 PRECEDING EXCLUDE TIES) FROM items
SELECT rank(2) WITHIN GROUP (ORDER BY id), corr(id, price) FROM items
SELECT * FROM items TABLESAMPLE SYSTEM (100) REPEATABLE (1)
SELECT * FROM ONLY items a NATURAL JOIN items b OFFSET 1 ROW FETCH NEXT 1 ROW ONLY
SELECT * FROM items a JOIN items b USING (id) AS both_sides
SELECT FROM items
SELECT gen_random_uuid(), random(), clock_timestamp(), current_date
SELECT 2_500.5, 0x2A, 0o17, 0b11, .5, 5., 1e3, B'01'
SELECT $tag$ '; DROP TABLE items $tag$, E'it\'s; ok', 'back\'
SELECT 1 /* outer /* ; */ still a comment */ + 1 -- ; DROP TABLE items
SELECT 'x' IS NFC NORMALIZED, collation for ('x'), substring('abc' SIMILAR 'a#"b#"c' ESCAPE '#')
SELECT ||/ 8, inet '10.0.0.1' <<= inet '10.0.0.0/8', 'a' ~<=~ 'b', !! 'cat'::tsquery
SELECT '1'::bit varying(3), '{1}'::int ARRAY, interval '3' day, now()::timestamp(0) with time zone
SELECT (current_date, current_date) OVERLAPS (current_date, interval '2 days')
SELECT '[]' IS JSON ARRAY, '{"k": [1]}'::jsonb #- '{k,0}', jsonb_path_query('[1]', '$[*]')
SELECT 1 AS select, 2 AS from, 3 AS "pg_sleep", 'nextval(1)' AS lock
SELECT insert, drop, t.update, glob, xor FROM (VALUES (1, 2, 3, 4, 5)) t(insert, drop, update, glob, xor)
SELECT t.system FROM (SELECT 1 AS system) t
SELECT (i).*, ROW(i.*) FROM items i, LATERAL unnest(ARRAY[i.id]) WITH ORDINALITY
SELECT table_name FROM Information_Schema.Tables
EXPLAIN VERBOSE SELECT 1
explain (costs off, format yaml) (SELECT * FROM items);
EXPLAIN (SELECT 1) UNION (SELECT 2)
/* why */ EXPLAIN /* how */ ANALYZE TABLE items ; -- end
SELECT 1;;
SELECT '{}' IS JSON OBJECT WITH UNIQUE KEYS
SELECT json_array(1, NULL ABSENT ON NULL), json_arrayagg(name RETURNING jsonb) FROM items
SELECT point(id, price) <@ box '(0,0),(2,2)' FROM items
WITH RECURSIVE t(a, b) AS (SELECT 1, 2 UNION ALL SELECT b, a FROM t) CYCLE a, b SET seen USING way SELECT a FROM t
WITH RECURSIVE t(a, b) AS (SELECT 1, 2 UNION ALL SELECT a + 1, b FROM t WHERE a < 3) SEARCH DEPTH FIRST BY a, b SET place SELECT a FROM t
