"""sqlglot's tokens, mended where it reads PostgreSQL otherwise than PostgreSQL does.

The mended tokens are only judged. What runs is always the caller's own text.
"""

import re
import string

from sqlglot.dialects.postgres import Postgres
from sqlglot.tokenizer_core import Token, TokenType

POSTGRES = Postgres()

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_WORD = re.compile(r"[^\W\d][\w$]*")
_NUMBER = re.compile(r"0[xob][0-9a-f_]+|\d[\d_]*(\.[\d_]*)?(e[+-]?\d+)?", re.IGNORECASE)
_OPERATOR = re.compile(r"[-+*/<>=~!@#%^&|`?]+")
_PLAIN_OPERATOR = re.compile(r"(<>|[<>!]?=|[-+*/%<>])[-+]*")

# Other databases reserve these; in PostgreSQL they can name a column or a table.
_FREE_WORDS = frozenset(
    """alter anti apply asof attach cache cube describe detach div drop final force glob
    insert lock match partition pivot pragma qualify regexp revoke rlike rollback rollup semi
    straight_join uncache unpivot values xor""".split()
)

_LITERAL_TYPES = frozenset("box circle line lseg path polygon".split())

# Clauses that sqlglot lacks, and that neither name a table nor call a function.
_INERT = re.compile(
    r"""
      \bat\s+local\b
    | \bfor\s+read\s+only\b
    | \bis\s+(not\s+)?(nfk?[cd]\s+)?normalized\b
    | \bwith(out)?\s+((un)?conditional\s+)?(array\s+)?wrapper\b
    | \b(keep|omit)\s+quotes(\s+on\s+scalar\s+string)?\b
    | \b(absent|null)\s+on\s+null\b
    | \breturning\s+(text|jsonb?|bytea)(?=\s*\))
    | \bsearch\s+(depth|breadth)\s+first\s+by\s+\w+(\s*,\s*\w+)*\s+set\s+\w+
    | (?<=\))\s*cycle\s+\w+(\s*,\s*\w+)*\s+set\s+\w+\s+using\s+\w+
    | \busing\s*[<>~=]+
    | (?<=\bcollation\s)\s*for\b
    | (?<=\bbit\s)\s*varying\b
    | \busing\s*\([\w\s,]*\)\s*(?P<alias>as\s+\w+)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def folded(name: str, quoted: bool) -> str:
    """A name as PostgreSQL looks it up: only ASCII is lowered, and only 63 bytes count."""
    return (name if quoted else name.translate(_LOWER)).encode()[:63].decode(errors="ignore")


def name_of(token: Token, text: str) -> str | None:
    """The name that a token would be if it stood in a name's place."""
    quoted = token.token_type == TokenType.IDENTIFIER
    written = text[token.start : token.end + 1]
    if quoted or _WORD.fullmatch(written):
        return folded(token.text if quoted else written, quoted)
    return None


def tokenize(text: str) -> list[Token]:
    """sqlglot reads `1_000` as `1 AS _000`."""
    tokens: list[Token] = []
    for token in POSTGRES.tokenize(text):
        if tokens and tokens[-1].token_type == TokenType.NUMBER and token.start <= tokens[-1].end:
            continue
        if token.token_type == TokenType.NUMBER and (number := _NUMBER.match(text, token.start)):
            token.text, token.end = number[0].replace("_", ""), number.end() - 1
        tokens.append(token)
    return tokens


def simplified(tokens: list[Token], text: str) -> list[Token]:
    """The same tables and calls in syntax that sqlglot knows, for a statement that it did not."""
    clauses = _INERT.finditer(_bare(tokens, text))
    spans = (clause.span("alias" if clause["alias"] else 0) for clause in clauses)
    inert = {place for span in spans for place in range(*span)}
    kept: list[Token] = []
    skip_to = 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.start in inert or token.start < skip_to:
            continue
        before = kept[-1].token_type if kept else None
        opens = following is not None and following.token_type == TokenType.L_PAREN
        quotes = following is not None and following.token_type == TokenType.STRING
        word = name_of(token, text)
        if word in _LITERAL_TYPES and quotes:
            continue
        if word == "collation":
            token = _as(TokenType.VAR, token)
        elif word in ("similar", "escape") and quotes:
            token = _as(TokenType.DPIPE, token)
        elif word and token.token_type != TokenType.IDENTIFIER and not opens:
            if word in _FREE_WORDS or before in (TokenType.DOT, TokenType.ALIAS):
                token = _as(TokenType.VAR, token)
        elif operator := _OPERATOR.match(text, token.start):
            symbol = re.split(r"--|/\*", operator[0])[0]
            if not _PLAIN_OPERATOR.fullmatch(symbol) and symbol != "=>":
                token, skip_to = _as(TokenType.PLUS, token), token.start + len(symbol)
        kept.append(token)
    return kept


def _bare(tokens: list[Token], text: str) -> str:
    """Without the words of comments and quotes, which could pose as the start of a clause."""
    bare = [" "] * len(text)
    for token in tokens:
        written = text[token.start : token.end + 1]
        if written[-1:] in "'\"$":
            written = ("_" if token.token_type == TokenType.IDENTIFIER else "'") * len(written)
        bare[token.start : token.end + 1] = written
    return "".join(bare)


def _as(kind: TokenType, token: Token) -> Token:
    return Token(kind, token.text, token.line, token.col, token.start, token.end)
