"""What runs in a container. It is sent as text, so its modules import only each other."""

from importlib.resources import files

_MODULES = ("messages", "conversions", "program")  # each after those that it imports

_LOADER = """
import sys, types
for name, text in {sources!r}.items():
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(text, name, "exec"), vars(module))
module.main()
"""


def source() -> str:
    """One program, for `python -c`."""
    folder = files(__name__)
    sources = {
        f"{__name__}.{name}": (folder / f"{name}.py").read_text("utf-8") for name in _MODULES
    }
    return _LOADER.format(sources=sources)
