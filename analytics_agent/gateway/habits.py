"""PostgreSQL's spelling of what DuckDB, SQLite, MySQL and SQL Server users write."""

import re

_HABITS = {
    r"`": 'Quote names with ", not with backticks.',
    r"\b(read_(csv|parquet|json)\w*\s*\(|from\s+'[^']+')": "Each file is already a table; "
    "`list_sources` gives its name.",
    r"\bsqlite_(master|schema)\b": "Use information_schema.tables or `list_sources`.",
    r"\bjoin\s+\w+(\s+\w+)?\s+join\b": "Each JOIN needs its ON or USING.",
    r"\bqualify\b": "There is no QUALIFY: put the window in a subquery and filter that.",
    r"\b(group|order)\s+by\s+all\b": "There is no BY ALL: list the columns or their positions.",
    r"\*\s*(exclude|except|replace)\s*\(": "`*` takes no EXCLUDE or REPLACE: list the columns.",
    r"\bselect\s+top\s+\d": "For TOP n, end the query with LIMIT n.",
    r"\blimit\s+\d+\s*,": "For LIMIT a, b write LIMIT b OFFSET a.",
    r"\b(un)?pivot\b": "There is no PIVOT: use sum(x) FILTER (WHERE k = 'a') for each column.",
    r"\busing\s+sample\b": "To sample, use TABLESAMPLE BERNOULLI (percent) or ORDER BY random().",
    r"\b(strftime|date_format)\s*\(": "Format a date with to_char(x, 'YYYY-MM').",
    r"\b(strptime|str_to_date)\s*\(": "Parse a date with to_date(x, 'DD/MM/YYYY').",
    r"\b(date_?diff|timestampdiff|julianday)\s*\(": "For days between, write b::date - a::date; "
    "for seconds, extract(epoch FROM b - a).",
    r"\b(date_?add|date_sub)\s*\(|\binterval\s+\d": "Shift a date with x + interval '1 day'.",
    r"\b(year|quarter|month|week|day|dayofweek|hour)\s*\(": "For year(x) and its like, write "
    "extract(year FROM x).",
    r"\b(getdate|curdate|today|datetime)\s*\(|\bdate\s*\('now'": "Use current_date or now().",
    r"\b(ifnull|nvl|isnull)\s*\(": "For ifnull(a, b) write coalesce(a, b).",
    r"\bii?f\s*\(": "For if(c, a, b) write CASE WHEN c THEN a ELSE b END.",
    r"\bcount_?if\s*\(": "For count_if(c) write count(*) FILTER (WHERE c).",
    r"\b(median|quantile\w*)\s*\(": "For a median or a quantile, write "
    "percentile_cont(0.5) WITHIN GROUP (ORDER BY x).",
    r"\b(group_concat|listagg)\s*\(": "For group_concat(x) write string_agg(x::text, ',').",
    r"\blist\s*\(": "For list(x) write array_agg(x).",
    r"\b(arg_?(max|min)|(max|min)_by)\s*\(": "For arg_max(a, b) write "
    "(array_agg(a ORDER BY b DESC NULLS LAST))[1].",
    r"\b(try|safe)_cast\s*\(": "For try_cast, write "
    "CASE WHEN pg_input_is_valid(x, 'numeric') THEN x::numeric END.",
    r"(\bas\s+|::)(double(?!\s+precision)|string|datetime|(un)?signed)\b": "The types are called "
    "double precision, text, timestamp and bigint.",
    r"\b(instr|locate|charindex)\s*\(": "Find text with strpos(text, part).",
    r"\blen\s*\(": "For len(x) write length(x).",
    r"\brand\s*\(": "For rand() write random().",
    r"\s(regexp|rlike)\s": "Match a regular expression with x ~ 'pattern'.",
    r"[\w')]\s*==": "Compare with =, not ==.",
    r"round\(double precision, integer\)": "Write round(x::numeric, 2).",
    r"(sum|avg)\(boolean\)": "Cast the condition: avg((a > b)::int).",
}


def advice_for(text: str) -> list[str]:
    return [advice for habit, advice in _HABITS.items() if re.search(habit, text, re.I)][:3]
