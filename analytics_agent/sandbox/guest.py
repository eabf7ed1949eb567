"""The program in a container. It is sent as text, so it imports nothing of this package.

Standard input and output carry messages: two lengths, a JSON header and a body. Whatever the code
prints goes to standard error, which ends with the byte `END_OF_OUTPUT`.
"""

import ast
import ctypes
import datetime
import decimal
import gc
import importlib
import io
import json
import linecache
import os
import select
import shutil
import signal
import struct
import sys
import threading
import traceback
import types
import warnings
from collections.abc import Iterator, Mapping, Set, ValuesView
from pathlib import Path
from typing import Any

LENGTHS = struct.Struct("!II")
END_OF_OUTPUT = b"\xff"  # never part of UTF-8
TAG = "\0type"

_FILENAME = "<code>"
_PR_SET_DUMPABLE = 4
_LIKELY_IMPORTS = (
    "sklearn.pipeline",
    "sklearn.impute",
    "sklearn.ensemble",
    "statsmodels.api",
)


def frame(header: Mapping[str, object], body_bytes: int = 0) -> bytes:
    """Everything of a message that comes before its body."""
    text = json.dumps(header, ensure_ascii=False).encode(errors="replace")
    return LENGTHS.pack(len(text), body_bytes) + text


class Host:
    """The server, reached through descriptors that `print` and `input` do not touch."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, kind: str, body: bytes = b"", **fields: object) -> None:
        self._outgoing.writelines([frame({"kind": kind, **fields}, len(body)), body])
        self._outgoing.flush()

    def receive(self) -> tuple[dict[str, Any], bytes]:
        header_bytes, body_bytes = LENGTHS.unpack(self.incoming.read(LENGTHS.size))
        return json.loads(self.incoming.read(header_bytes)), self.incoming.read(body_bytes)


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


def to_frame(body: bytes) -> Any:
    import pandas as pd
    import pyarrow as pa

    table = pa.ipc.open_stream(body).read_all()
    data = table.to_pandas(date_as_object=False)
    for name, column in zip(table.column_names, table.columns, strict=True):
        # pandas makes floats of whole numbers with a NULL among them, which damages a long id.
        if column.type == pa.int64() and column.null_count and data[name].abs().max() >= 2**53:
            data[name] = column.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
        elif pa.types.is_decimal(column.type):
            cells = [cell if cell is None else int(cell) for cell in data[name]]
            data[name] = pd.Series(cells, dtype=object)
    return data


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


def with_labels(data: Any) -> Any:
    """A DataFrame or Series as a DataFrame whose index, unless it only numbers rows, is columns."""
    import pandas as pd

    data = data.to_frame("value" if data.name is None else data.name) if data.ndim == 1 else data
    numbered = data.index.names == [None] and data.index.equals(pd.RangeIndex(len(data)))
    data = data.reset_index(drop=numbered, allow_duplicates=True)
    levels = [name if isinstance(name, tuple) else (name,) for name in data.columns]
    return data.set_axis(["_".join(str(n) for n in name if n != "") for name in levels], axis=1)


def plain(value: Any) -> object:
    """The value in JSON's types, with exact numbers and dates tagged."""
    import numpy as np
    import pandas as pd

    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.datetime64):
        return plain(pd.Timestamp(value))
    if isinstance(value, np.timedelta64):
        return plain(pd.Timedelta(value))
    if isinstance(value, np.floating):
        return float(str(value))  # a float32 keeps the digits that it shows
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return plain(value.item())
    for kind in (decimal.Decimal, datetime.datetime, datetime.date):
        if isinstance(value, kind):
            return {TAG: kind.__name__, "text": str(value)}
    if isinstance(value, pd.DataFrame):
        return plain(with_labels(value).to_dict("records"))
    if isinstance(value, pd.Series) and not value.index.is_unique:
        return plain(value.to_frame())
    if isinstance(value, Mapping | pd.Series):
        return {plain_key(key): plain(item) for key, item in value.items()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    arrays = np.ndarray | pd.Index | pd.api.extensions.ExtensionArray
    if isinstance(value, list | tuple | Set | range | ValuesView | Iterator | arrays):
        return [plain(item) for item in value]
    return str(value)


def plain_key(key: Any) -> str:
    return ", ".join(map(plain_key, key)) if isinstance(key, tuple) else str(key)


def to_arrow(column: Any) -> tuple[str, Any]:
    """PostgreSQL's name for a column's type, and the column."""
    import pyarrow as pa

    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        array = None
    if array is not None:
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        for matches, name in (
            (pa.types.is_boolean, "boolean"),
            (pa.types.is_uint64, "numeric"),
            (pa.types.is_integer, "bigint"),
            (pa.types.is_floating, "double precision"),
            (pa.types.is_decimal, "numeric"),
            (pa.types.is_date, "date"),
            (pa.types.is_string, "text"),
            (pa.types.is_large_string, "text"),
        ):
            if matches(array.type):
                return name, array
        if pa.types.is_timestamp(array.type):
            return timestamps(array)
    texts = column.astype(object).map(str, na_action="ignore")
    return "text", pa.array(texts, pa.large_string(), from_pandas=True)


def timestamps(array: Any) -> tuple[str, Any]:
    """Spelt as PostgreSQL spells them; pandas has no type of its own for dates."""
    import pyarrow as pa
    import pyarrow.compute as pc

    moments = array.cast(pa.timestamp("us"), safe=False)
    text = pc.replace_substring_regex(moments.cast(pa.string()), r"\.?0*$", "", max_replacements=1)
    if array.type.tz:
        return "timestamp with time zone", pc.binary_join_element_wise(text, "+00", "")
    if pc.all(pc.ends_with(text, " 00:00:00")).as_py():
        return "date", moments.cast(pa.date32())
    return "timestamp without time zone", text


def is_plot(value: Any) -> bool:
    """What a last line such as `plt.plot(…)` or `plt.hist(…)` gives; the figure is its result."""
    import numpy as np

    if type(value).__module__.startswith("matplotlib."):
        return True
    items = value.flat if isinstance(value, np.ndarray) else value
    return isinstance(value, list | tuple | np.ndarray) and len(items) > 0 and is_plot(items[-1])


def send_value(host: Host, value: object) -> None:
    """As JSON or CSV, whose size bounds the work of reading them; a pickle or Arrow's does not."""
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv

    if is_plot(value):
        return
    if not isinstance(value, pd.DataFrame | pd.Series):
        host.send("object", json.dumps(plain(value)).encode())
        return
    data = with_labels(value)
    columns = [to_arrow(column) for _, column in data.items()]
    sink = io.BytesIO()
    table = pa.table({str(position): array for position, (_, array) in enumerate(columns)})
    pyarrow.csv.write_csv(table, sink)
    host.send("table", sink.getvalue(), columns=list(data), types=[name for name, _ in columns])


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


if __name__ == "__main__":
    main()
