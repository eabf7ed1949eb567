"""A container's two processes: one warms up and runs the code, and the other watches over it."""

import ast
import ctypes
import gc
import importlib
import io
import linecache
import os
import select
import shutil
import signal
import sys
import threading
import traceback
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analytics_agent.sandbox.guest.conversions import send_value, to_frame
from analytics_agent.sandbox.guest.messages import END_OF_OUTPUT, Host

_FILENAME = "<code>"
_PR_SET_DUMPABLE = 4
_LIKELY_IMPORTS = (
    "sklearn.pipeline",
    "sklearn.impute",
    "sklearn.ensemble",
    "statsmodels.api",
)


def supervise(host: Host, worker: int) -> None:
    """As process 1, which the code cannot signal, end the container when the server is gone."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    events = select.poll()
    events.register(host.incoming, select.POLLHUP)
    while not events.poll(50):
        process, status = os.waitpid(-1, os.WNOHANG)
        if process == worker:
            host.send("died", text=str(os.waitstatus_to_exitcode(status)))
            return


def warm_up() -> Iterator[None]:
    """Slow first uses, in steps, so that a job need wait for one step at most."""
    import pandas as pd

    yield
    import matplotlib.pyplot as plt

    yield
    model = importlib.import_module("sklearn.linear_model").LinearRegression()
    yield
    points = pd.DataFrame({"x": [0.5, 1]})
    plt.scatter(points.x, model.fit(points, points.x).predict(points))
    plt.savefig(io.BytesIO())
    plt.close("all")
    for module in _LIKELY_IMPORTS:
        yield
        importlib.import_module(module)


def evaluate(code: str, host: Host) -> object:
    """The value of the last statement, if that is an expression."""
    turn = threading.Lock()

    def sql(query: str) -> Any:
        if not isinstance(query, str):
            raise TypeError("sql() takes one statement, as a string")
        with turn:
            host.send("sql", text=query)
            header, body = host.receive()
        if "error" in header:
            raise RuntimeError(header["error"])
        return to_frame(body)

    # A real `__main__`, so that dataclasses and multiprocessing find the code's definitions.
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    scope = vars(module)
    scope["sql"] = sql
    linecache.cache[_FILENAME] = (len(code), None, code.splitlines(keepends=True), _FILENAME)
    tree = ast.parse(code, _FILENAME)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, _FILENAME, "exec"), scope)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), _FILENAME, "eval"), scope)
    return None


def own_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [entry for entry in link.stack if entry.filename == _FILENAME]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).rstrip()


def send_files(host: Host, folder: Path) -> None:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            host.send("file", path.read_bytes(), text=str(path.relative_to(folder)))
    if plt := sys.modules.get("matplotlib.pyplot"):
        for number in plt.get_fignums():
            picture = io.BytesIO()
            plt.figure(number).savefig(picture, format="png", bbox_inches="tight")
            host.send("file", picture.getvalue(), text=f"figure_{number}.png")


def work(host: Host) -> None:
    folder = Path.cwd()
    shutil.copytree("/etc/matplotlib", os.environ["MPLCONFIGDIR"])
    gc.disable()  # nothing that imports make is garbage, now or during the run
    for _ in warm_up():
        if select.select([host.incoming], [], [], 0)[0]:
            break
    gc.freeze()
    gc.enable()
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    header, _ = host.receive()
    host.send("started")
    try:
        send_value(host, evaluate(header["code"], host))
        send_files(host, folder)
    except BaseException as error:
        host.send("failed", text=own_traceback(error))
    else:
        host.send("finished")
    os.write(2, END_OF_OUTPUT)
    signal.pause()


def main() -> None:
    host = Host()
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)  # so that the code cannot trace process 1
    if worker := os.fork():
        supervise(host, worker)
    else:
        work(host)
