"""Draw forecasts with matplotlib."""

from __future__ import annotations

import math
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

import pyarrow as pa
import pyarrow.compute as pc

from plume._arguments import keywords_of, takes, text_of
from plume._commands import run_on
from plume._errors import InputError
from plume._frames import decoded, frame_of
from plume._keywords import HistoryKeywords
from plume._process import Columns
from plume._results import restore
from plume._times import on_the_clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from plume._api import Data

_SERIES_SHOWN = 12
_LEAST_PAST, _PAST_PER_STEP = 60, 4

# How the data of each live forecast was read, by the frame's id(), since frames cannot be hashed.
_readings: dict[int, dict[str, object]] = {}


def remember(forecast: object, keywords: Mapping[str, object]) -> object:
    """Return a forecast, keeping what plot needs to read its data again, with what followed as_of."""
    if forecast is not None:
        kept = keywords_of(HistoryKeywords).keys() - {"as_of"}
        _readings[id(forecast)] = {name: value for name, value in keywords.items() if name in kept}
        weakref.finalize(forecast, _readings.pop, id(forecast))
    return forecast


@takes(HistoryKeywords)
def plot(data: Data, forecast: Data, *, series: object = None, history: int | None = None, **keywords: Unpack[HistoryKeywords]) -> Figure:
    """Draw history, mean and bands, with a chart for each series, and return the matplotlib Figure.

    series is an id or a list of them, each a tuple if it has several columns; the default is the
    forecast's first 12. history is the number of past steps shown, by default four horizons.

    The data is read as it was for the forecast. For a forecast that has since been copied or
    filtered, repeat any keywords that this took, such as target.
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plume.plot needs matplotlib: pip install matplotlib") from error
    ahead = frame_of(forecast)
    if ahead is None or "plume" not in ahead.table.column_names:
        raise InputError('the second argument must be a forecast, with a row for each step and the column "plume"')
    reply, frame = run_on(data, ["history"], HistoryKeywords, {**_readings.get(id(forecast), {}), **keywords, "quiet": True})
    read = restore(reply.output, reply, frame)
    if read.time not in ahead.table.column_names:
        ahead = frame_of(forecast, steps_in_index=True) or ahead
    if lacking := [name for name in [*read.ids, read.time] if name not in ahead.table.column_names]:
        raise InputError(f'the forecast lacks the data\'s column "{lacking[0]}"')

    past_ids, future_ids = _names(read.table, read.ids), _names(ahead.table, read.ids)
    known = future_ids.unique().to_pylist()
    shown = known[:_SERIES_SHOWN] if series is None else [text_of(name) for name in (series if isinstance(series, list) else [series])]
    if lacking := [name for name in shown if name not in known]:
        raise InputError(f'series: the forecast has no "{lacking[0]}"; its ids look like "{known[0]}"')
    if not shown:
        raise InputError("there is no series to draw")

    width = 1 if len(shown) < 4 else 2
    height = math.ceil(len(shown) / width)
    figure = pyplot.figure(figsize=(6 + 3 * width, 0.6 + 2.4 * height), layout="constrained")
    for i, name in enumerate(shown):
        axes = figure.add_subplot(height, width, i + 1)
        before, after = read.table.filter(pc.equal(past_ids, name)), ahead.table.filter(pc.equal(future_ids, name))
        _draw(axes, before, after, read.time, reply.columns, history)
        axes.set_title(name if read.ids else reply.columns["target"][0], loc="left", parse_math=False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    if "inline" in pyplot.get_backend():  # a notebook shows the value, and would show the figure again
        pyplot.close(figure)
    return figure


def _names(table: pa.Table, ids: list[str]) -> pa.ChunkedArray:
    """Name each row's series by its ids, with * for those that a group sums over."""
    parts = [decoded(table[name]).cast(pa.string()).fill_null("*") for name in ids]
    return pc.binary_join_element_wise(*parts, "/") if parts else pa.repeat("", len(table))


def _draw(axes: Axes, history: pa.Table, forecast: pa.Table, time: str, columns: Columns, past: int | None) -> None:
    from matplotlib import dates

    before, ahead = (on_the_clock(table[time], columns) or table[time].cast(pa.float64()).to_pylist() for table in (history, forecast))
    first, last = (sum(moment < edge for moment in before) for edge in (ahead[0], ahead[-1]))
    start = max(0, first - (max(_LEAST_PAST, _PAST_PER_STEP * len(ahead)) if past is None else past))
    values = history.column(history.num_columns - 1).to_numpy()
    axes.plot(before[start : last + 1], values[start : last + 1], color="0.2", linewidth=1, label="actual")  # type: ignore[arg-type]
    axes.plot(ahead, forecast["plume"].to_numpy(), color="C0", marker="o" if len(ahead) == 1 else "", label="forecast")  # type: ignore[arg-type]
    levels = [name.removeprefix("plume-lo-") for name in forecast.column_names if name.startswith("plume-lo-")]
    for rank, level in enumerate(sorted(levels, key=float, reverse=True), 1):
        low, high = (forecast[f"plume-{side}-{level}"].to_numpy() for side in ("lo", "hi"))
        axes.fill_between(ahead, low, high, color="C0", alpha=0.3 * rank / len(levels), linewidth=6 * (len(ahead) == 1), label=f"{level}%")  # type: ignore[arg-type]
    if isinstance(locator := axes.xaxis.get_major_locator(), dates.AutoDateLocator):
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    axes.spines[["top", "right"]].set_visible(False)
