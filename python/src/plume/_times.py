"""Give the binary's times the type, the zone and the notation of the input's."""

import contextlib
import math
import warnings
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from plume._frames import decoded
from plume._process import Columns

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Notation(NamedTuple):
    """A way to write times in text or in digits."""

    read: Callable[[str], datetime]
    write: Callable[[datetime], str]


def like(times: pa.ChunkedArray, source: pa.ChunkedArray, columns: Columns) -> pa.ChunkedArray | None:
    """Return times in the form of the input's column, or None if they do not fit it."""
    kind = decoded(source[:0]).type
    if times.null_count == len(times):  # the binary had no time to show it their type
        return pa.chunked_array([pa.nulls(len(times), kind)])
    with contextlib.suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not pa.types.is_temporal(times.type):  # steps or years
            return None if pa.types.is_temporal(kind) else times.cast(kind)
        own_zone = getattr(kind, "tz", None)
        zone, zoned = columns["timezone"] or own_zone or "UTC", getattr(times.type, "tz", None) is not None
        clock = _clock_of(source, zone, columns) if pa.types.is_date(times.type) else timedelta()
        times = pc.add(times.cast(pa.timestamp("us", zone if zoned else None)), clock)
        if own_zone and not zoned:
            return pc.assume_timezone(times, zone, ambiguous="earliest", nonexistent="latest").cast(kind)
        if pa.types.is_temporal(kind):
            return (pc.local_timestamp(times) if zoned and not own_zone else times).cast(kind)
        if notation := _notation_of(source, columns):
            distinct = times.unique().drop_null()
            return pa.array(map(notation.write, distinct.to_pylist()), pa.string()).cast(kind).take(pc.index_in(times, distinct))
    return None


def on_the_clock(times: pa.ChunkedArray, columns: Columns, zone: str | None = None) -> list[datetime] | None:
    """Return what a column's times show on a wall clock, or None if they are not known to be times."""
    times = decoded(times)
    if pa.types.is_temporal(times.type):
        if own_zone := getattr(times.type, "tz", None):
            times = pc.local_timestamp(times.cast(pa.timestamp(times.type.unit, zone or own_zone)))
        moments: list[datetime] = times.cast(pa.timestamp("us"), safe=False).to_pylist()
        return moments
    if notation := _notation_of(times, columns):
        with contextlib.suppress(ValueError):
            return [notation.read(_text(value)).replace(tzinfo=None) for value in times.to_pylist()]
    return None


def _clock_of(source: pa.ChunkedArray, zone: str, columns: Columns) -> timedelta:
    """Return the time of day that all rows have, as readings at nine do. The binary gives their days alone."""
    source = source.drop_null()
    for rows in source[-1:], source:  # one row settles most columns
        moments = on_the_clock(pa.chunked_array([rows.unique()]), columns, zone) or []
        clocks = {moment - datetime.combine(moment, time()) for moment in moments}
        if len(clocks) != 1 or not any(clocks):
            return timedelta()
    return clocks.pop()


def _text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _notation_of(column: pa.ChunkedArray, columns: Columns) -> Notation | None:
    """Return the notation of a column's last time."""
    example = _text(column.drop_null()[-1].as_py())
    zone = ZoneInfo(columns["timezone"]) if columns["timezone"] else None
    if columns["time_format"]:
        return _strftime(columns["time_format"])
    if example.isdigit():
        if layout := {6: "%Y%m", 8: "%Y%m%d"}.get(len(example)):
            return _strftime(layout)
        return _unix(len(example), zone or UTC) if len(example) > 8 else None
    with contextlib.suppress(ValueError):
        return _iso(example, zone)
    with contextlib.suppress(ImportError), warnings.catch_warnings(action="ignore"):
        from pandas.tseries.api import guess_datetime_format  # type: ignore[attr-defined]

        if layout := guess_datetime_format(example, dayfirst=columns["date_order"] == "dmy"):
            return _strftime(layout)
    return None


def _strftime(layout: str) -> Notation:
    return Notation(lambda text: datetime.strptime(text, layout), lambda moment: moment.strftime(layout))


def _unix(digits: int, zone: tzinfo) -> Notation:
    per_second: int = 1000 ** math.ceil((digits - 10) / 3)  # seconds have ten digits
    microsecond = timedelta(microseconds=1)
    return Notation(
        lambda text: (_EPOCH + int(text) * 10**6 // per_second * microsecond).astimezone(zone),
        lambda moment: str((moment.replace(tzinfo=moment.tzinfo or zone) - _EPOCH) // microsecond * per_second // 10**6),
    )


def _iso(example: str, zone: tzinfo | None) -> Notation:
    offset = datetime.fromisoformat(example).tzinfo
    if len(example) <= len("2024-01-31"):
        return _strftime("%Y-%m-%d")
    clock = example[11:].rstrip("Z").replace("+", "-").partition("-")[0]
    precision = {2: "hours", 5: "minutes", 8: "seconds", 12: "milliseconds"}.get(len(clock), "microseconds")
    place = zone or offset

    def read(text: str) -> datetime:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(zone) if zone and offset else moment

    def write(moment: datetime) -> str:
        if offset is None:
            return moment.replace(tzinfo=None).isoformat(example[10], precision)
        moment = moment.replace(tzinfo=moment.tzinfo or place)
        if example.endswith("Z"):
            return moment.astimezone(UTC).isoformat(example[10], precision).replace("+00:00", "Z")
        return moment.astimezone(place).isoformat(example[10], precision)

    return Notation(read, write)
