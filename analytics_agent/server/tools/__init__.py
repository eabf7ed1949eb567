"""The tools, in the order in which a host lists them."""

from importlib import import_module
from importlib.util import find_spec

_MODULES = "sessions sources queries python charts artifacts evidence validation challenges reports"

TOOLS = tuple(
    tool
    for name in _MODULES.split()
    if find_spec(f"{__name__}.{name}")
    for tool in import_module(f"{__name__}.{name}").TOOLS
)
