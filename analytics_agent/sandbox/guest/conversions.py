"""A query's result as a DataFrame, and the code's value as a message."""

import datetime
import decimal
import io
import json
from collections.abc import Iterator, Mapping, Set, ValuesView
from typing import Any

from analytics_agent.sandbox.guest.messages import TAG, Host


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
