"""Fills the templates. Whatever goes into one is escaped for the template's own language."""

import re
from functools import cache
from textwrap import dedent
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

# XML cannot hold these, and those that reorder text could make a figure read as another.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|!$|^[#+=-]|(?<=:)/(?=/)")
_LIST_NUMBER = re.compile(r"^( ?\d+)(?=[.)]( |$))")
_ENTITY = re.compile(r"&(?=#?\w+;)")


def render(template: str, **values: object) -> str:
    environment = _environment(markdown=template.endswith(".md"))
    return _UNSEEN.sub("\ufffd", environment.get_template(template).render(values))


def macros(template: str) -> Any:
    return _environment(markdown=template.endswith(".md")).get_template(template).module


def markdown_text(value: object) -> str:
    """On one line, and with no character that Markdown or HTML would act on."""
    if isinstance(value, Markup):
        return value
    text = _MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(value)))
    text = _LIST_NUMBER.sub(r"\1\\", text)
    return _ENTITY.sub("&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def fenced(code: str, language: str = "") -> Markup:
    """A Markdown code block that its content cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return Markup("\n".join([fence + language, *code.strip("\n").splitlines(), fence]))


def _code(code: str) -> str:
    return dedent(code).strip("\n").rstrip()


def _with_code(message: str) -> Markup:
    """A finding's `names` as HTML."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


@cache
def _environment(markdown: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=not markdown,
        finalize=markdown_text if markdown else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(fenced=fenced, with_code=_with_code, code=_code)
    return environment
