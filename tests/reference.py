"""Writes the generated parts of the docs: `uv run python -m tests.reference`."""

import re
from pathlib import Path

from analytics_agent.server.tools import TOOLS
from analytics_agent.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.DOTALL)


def settings_table():
    rows = ["| Variable, after `ANALYTICS_AGENT_` | Default | Meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = "see below" if field.default_factory else _code(field.default)
        rows.append(f"| `{name.upper()}` | {default} | {field.description} |")
    return "\n".join(rows) + "\n"


def tool_sections():
    sections = []
    for tool in TOOLS:
        listed = tool.listed(Settings(sandbox="monty"))
        defaults = dict.fromkeys(listed.input_schema.get("required", []), "required")
        rows = [
            f"| `{name}` | {_kind(one)} | {defaults.get(name) or _code(one.get('default'))} |"
            for name, one in listed.input_schema["properties"].items()
            if name != "session_id"
        ]
        table = "\n".join(["| Argument | Type | Default |", "|---|---|---|", *rows])
        text = listed.description.replace("![caption](art_id)", "`![caption](art_id)`")
        text = text.replace("![caption](exe_id)", "`![caption](exe_id)`")
        sections.append(f"### `{tool.name}`\n\n{text}\n\n{table}\n")
    return "\n".join(sections)


def pages():
    """Each page as it should be."""
    for name, part in (("settings.md", settings_table()), ("tools.md", tool_sections())):
        yield DOCS / name, _GENERATED.sub(lambda _, part=part: part, (DOCS / name).read_text())


def _code(value):
    return "" if value in (None, "") else f"`{value}`"


def _kind(schema):
    if "enum" in schema:
        return ", ".join(map(_code, schema["enum"]))
    return f"list of {_kind(schema['items'])}" if "items" in schema else schema.get("type", "any")


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)
