"""The process that renders. Vega cannot be interrupted, so it runs where it can be killed.

A request is a line with a spec. A reply is a line of JSON, with an error or the sizes of the SVG
and the PNG that follow it.
"""

import json
import re
import resource
import signal
import sys
from xml.etree import ElementTree

import vl_convert

from analytics_agent.reports.charts.limits import MAX_MEMORY_MB, MAX_SECONDS, MAX_SIDE, MAX_SVG_MB
from analytics_agent.reports.charts.pngs import compact
from analytics_agent.reports.charts.theme import THEME

_PIXELS_PER_POINT = 2
_ELEMENTS = set(
    "svg g path rect line text tspan defs clipPath linearGradient radialGradient pattern stop "
    "title".split()
)
_OUTSIDE = re.compile(r"url\((?!#)|image-set|\\", re.IGNORECASE)


def render(spec: str) -> tuple[bytes, bytes]:
    svg = vl_convert.vegalite_to_svg(spec, config=THEME, allowed_base_urls=[])
    if len(svg) > MAX_SVG_MB << 20:
        raise ValueError("it has too many marks; aggregate or bin the rows")
    root = ElementTree.fromstring(svg)
    width, height = float(root.attrib["width"]), float(root.attrib["height"])
    if not (width <= MAX_SIDE and height <= MAX_SIDE):
        raise ValueError(
            f"it would be {width:,.0f} by {height:,.0f} points, and a side may be {MAX_SIDE:,}; "
            "draw fewer categories, or set a smaller `width` and `height`"
        )
    _require_no_links(root)
    if not any(len(group) for group in root.iter() if "role-mark" in group.get("class", "")):
        raise ValueError("no row gives a mark; check the fields' types and the transforms")
    return svg.encode(), compact(vl_convert.svg_to_png(svg, scale=_PIXELS_PER_POINT))


def _require_no_links(root: ElementTree.Element) -> None:
    """A colour, too, can name a URL, and can come from the data."""
    for element in root.iter():
        values = [value for name, value in element.items() if not name.startswith("aria-")]
        if element.tag.rpartition("}")[2] not in _ELEMENTS or any(map(_OUTSIDE.search, values)):
            raise ValueError("it would load or link to a URL or file")


def main() -> None:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MB << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for spec in sys.stdin.buffer:
        signal.alarm(MAX_SECONDS + 5)  # in case the server has been killed
        pictures: tuple[bytes, ...] = ()
        try:
            pictures = render(spec.decode())
            reply: dict[str, object] = {"sizes": list(map(len, pictures))}
        except (ValueError, ElementTree.ParseError) as error:
            reply = {"error": re.split(r"\n\s+at ", str(error))[0][:1000]}
        signal.alarm(0)
        sys.stdout.buffer.writelines([json.dumps(reply).encode(), b"\n", *pictures])
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
