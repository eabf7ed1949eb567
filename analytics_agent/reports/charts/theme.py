"""How every chart looks, unless its spec says otherwise."""

from typing import Any

INK, MUTED, RULE, GRID = "#1f2937", "#5b6472", "#c5cad3", "#eceef2"
# Neighbours differ in lightness as well as hue, for print and for colour-blind readers.
PALETTE = "#2f6bd8 #f08c2e #1a9c83 #c8415b #8a63c9 #e3bd2d #6cc0e8 #7d5a44 #e88fc0 #6b7280".split()

_TEXT = {"labelFontSize": 12, "labelColor": MUTED, "titleFontSize": 12, "titleColor": INK}

THEME: dict[str, Any] = {
    # The renderer carries Liberation Sans, whose letters are as wide as Arial's.
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "background": "white",
    "padding": 20,
    "aria": False,
    "countTitle": "Rows",
    "view": {
        "stroke": None,
        "continuousWidth": 640,
        "continuousHeight": 320,
        "discreteWidth": 640,
        "step": 28,
    },
    "concat": {"spacing": 28},
    "title": {
        "anchor": "start",
        "fontSize": 17,
        "color": INK,
        "subtitleFontSize": 12,
        "subtitleColor": MUTED,
        "offset": 16,
        "limit": 900,
    },
    "axis": _TEXT
    | {
        "titleFontWeight": "normal",
        "titlePadding": 10,
        "titleLimit": 400,
        "labelPadding": 6,
        "labelLimit": 260,
        "domainColor": RULE,
        "tickColor": RULE,
        "gridColor": GRID,
    },
    "axisY": {"domain": False, "ticks": False},
    "axisQuantitative": {"tickCount": 6},
    "axisTemporal": {"grid": False, "tickCount": 8},
    "legend": _TEXT | {"titleFontWeight": "normal", "labelLimit": 220},
    "header": _TEXT,
    "range": {"category": PALETTE, "heatmap": ["#d6e4fa", "#6fa0ec", "#12357a"]},
    "scale": {"bandPaddingInner": 0.25},
    "mark": {"color": PALETTE[0]},
    "line": {"strokeWidth": 2, "strokeJoin": "round"},
    "point": {"filled": True},
    "rule": {"color": MUTED},
    "text": {"color": INK, "fontSize": 12},
}
