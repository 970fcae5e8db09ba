"""Give the binary's tables the input's own id and time columns."""

import contextlib
import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from plume import _times
from plume._frames import Frame, decoded
from plume._process import LabelColumn, Reply

_TIME_COLUMNS = re.compile(r"ds|cutoff|ds-q-.+")


@dataclass
class Restored:
    """A table in the input's terms."""

    table: pa.Table
    models: dict[str, str]  # for some of its columns, the input's column whose type each has
    ids: list[str]
    time: str


def restore(parquet: bytes, reply: Reply, frame: Frame, of_scores: bool = False) -> Restored:
    """Read a table, and replace unique_id and ds by the columns that they came from."""
    table = pq.ParquetFile(pa.BufferReader(parquet)).read(use_threads=False)
    own: dict[str, pa.ChunkedArray] = {}
    models: dict[str, str] = {}
    if "unique_id" in table.column_names:
        series = pc.index_in(table["unique_id"], pa.array(reply.labels["ids"], pa.string()))
        for column in reply.labels["columns"]:
            model = frame.find(column["name"])
            labels = _typed_labels(column, frame.table[model]) if model else None
            if model and labels is not None:
                own[model], models[model] = labels.take(series), model
            else:
                own[model or column["name"]] = pa.array(column["labels"], pa.string()).take(series)
        # Series without an id column are known by their targets' names.
        if not own and (of_scores or len(reply.labels["ids"]) > 1):
            own["unique_id"] = pa.array(reply.labels["ids"], pa.string()).take(series)
        # The whole panel has null ids, and so has the sum of all series.
        if of_scores and series.null_count and any(None in column["labels"] for column in reply.labels["columns"]):
            own["whole-panel"] = series.is_null()
    ids = list(own)

    columns = {name: table[name] for name in table.column_names if name != "unique_id"}
    time = reply.columns["time"][0] if len(reply.columns["time"]) == 1 else "ds"
    if reply.columns["time"] == [time] and (found := frame.find(time)):
        time = found
        for name in filter(_TIME_COLUMNS.fullmatch, columns):
            if (times := _times.like(columns[name], frame.table[time], reply.columns)) is not None:
                columns[name], models[time if name == "ds" else name] = times, time

    restored: dict[str, pa.ChunkedArray] = {}
    for name in table.column_names:
        if name == "unique_id":
            restored |= own
        elif name == "ds":
            restored[time] = columns[name]
        else:  # an id column may be called state or method too
            restored[f"plume-{name}" if name in (*own, time) else name] = columns[name]
    return Restored(pa.table(restored), models, ids, time)


def _typed_labels(column: LabelColumn, source: pa.ChunkedArray) -> pa.Array | None:
    """Return labels in the type of the column that they were read from, or None if they do not fit it."""
    labels = pa.array([label or None for label in column["labels"]], pa.string())
    with contextlib.suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return labels.cast(decoded(source[:0]).type)
    return None
