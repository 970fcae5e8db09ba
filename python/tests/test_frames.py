"""The result has the input's id and time columns. A naive forecast repeats the last value, which shows whose row each is."""

import uuid
from collections.abc import Callable
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal
from polars.testing import assert_series_equal as assert_polars_equal

import plume

NAIVE = {"horizon": 5, "model": "naive"}
DAYS = pd.date_range("2024-01-01", periods=30)


def panel(ids: pd.Series, name: str = "key") -> pd.DataFrame:
    """Return series whose values are 10.5, 20.5, and so on."""
    series = pd.DataFrame({name: ids, "y": 10.5 + 10 * np.arange(len(ids))})
    return series.merge(pd.DataFrame({"ds": DAYS}), how="cross")


@pytest.mark.parametrize(
    "ids",
    [
        pd.Series([7, -3, 2**60 + 1]),
        pd.Series([7, 3], dtype="uint8"),
        pd.Series([7, 3], dtype="Int32"),
        pd.Series([7, 3], dtype="int64[pyarrow]"),
        pd.Series([1.5, 2.0]),
        pd.Series([True, False]),
        pd.Series(["007", "7", "a/b", "=1+1", "'=2", " x ", "東京", "NA"]),
        pd.Series(["a", "b"], dtype="string"),
        pd.Series(["b", "a"], dtype=pd.CategoricalDtype(["unused", "b", "a"], ordered=True)),
        pd.Series([5, 2], dtype="category"),
        pd.Series([uuid.UUID(int=1), uuid.UUID(int=2)]),
        pd.Series([1, "a"]),
        pd.Series([Decimal("1.50"), Decimal("2.00")]),
        pd.Series([date(2020, 1, 1), date(2021, 1, 1)]),
        pd.Series(pd.period_range("2020-01", periods=2, freq="M")),
    ],
    ids=lambda ids: f"{ids.dtype}-{ids[0]}",
)
def test_ids_keep_their_type(ids: pd.Series) -> None:
    got = plume.forecast(panel(ids), id="key", total=1, **NAIVE)
    assert_series_equal(got["key"], ids.rename("key"))
    assert list(got["plume"]) == [10.5 + 10 * i for i in range(len(ids))]


@pytest.mark.parametrize("dtype", [pl.Int16, pl.UInt64, pl.String, pl.Categorical, pl.Enum(["9", "7", "3"])], ids=str)
def test_polars_ids_keep_their_type(dtype: pl.DataType) -> None:
    frame = pl.from_pandas(panel(pd.Series(["7", "3"]), "store")).with_columns(pl.col("store").cast(dtype))
    for data in frame, frame.lazy():
        got = plume.forecast(data, total=1, groups="total", **NAIVE)
        assert got.schema["ds"] == frame.schema["ds"]
        assert_polars_equal(got["store"], pl.Series("store", ["7", "3", None]).cast(dtype))
        assert got["plume"].to_list() == [10.5, 20.5, 31]


def test_a_group_has_nulls_for_what_it_sums_over() -> None:
    frame = panel(pd.Series([1, 2, 1], dtype="int32"), "item")
    frame["store"] = pd.Categorical(np.repeat(["a/x", "a/x", "b"], len(DAYS)))
    frame["brand"] = np.repeat([8, 9, 8], len(DAYS))
    got = plume.forecast(frame, id=["store", "item"], total=1, groups=["store", "Brand", []], details=True, **NAIVE)
    want = {
        "store": pd.Categorical(["a/x", "a/x", "b", "a/x", "b", None, None, None]),
        "item": pd.array([1, 2, 1, None, None, None, None, None], "Int32"),
        "brand": pd.array([8, 9, 8, None, None, 8, 9, None], "Int64"),
        "ds": pd.Timestamp("2024-01-31").as_unit(DAYS.unit),
        "plume": [10.5, 20.5, 30.5, 31, 30.5, 41, 20.5, 61.5],
    }
    assert_frame_equal(got.iloc[:, :5], pd.DataFrame(want))
    assert got.columns[-1] == "method"
    assert list(plume.forecast(frame, id=["store", "item"], total=1, series=[("b", 1)], **NAIVE)["plume"]) == [30.5]


def test_the_input_keeps_a_name_that_the_result_has_too() -> None:
    got = plume.forecast(panel(pd.Series(["a", "b"]), "method"), details=True, **NAIVE)
    assert (got["method"][0], got["plume-method"][0]) == ("a", "naive")


def test_columns_without_text_for_a_name() -> None:
    got = plume.forecast(panel(pd.Series([4, 5])).set_axis([0, 1, 2], axis=1), id=0, target=1, **NAIVE)
    assert list(got.columns[:3]) == [0, 2, "plume"]


def test_a_wide_frame_names_its_targets() -> None:
    got = plume.forecast(pd.DataFrame({"a": 1.5, "b": 2.5}, DAYS), target="all", total=1, **NAIVE)
    assert got.set_index("unique_id")["plume"].to_dict() == {"a": 1.5, "b": 2.5}


def span(start: str, freq: str, zone: str | None = None) -> pd.DatetimeIndex:
    return pd.date_range(start, periods=35, freq=freq, tz=zone)


TIMES = {
    "days": span("2024-01-01", "D"),
    "days in seconds": span("2024-01-01", "D").as_unit("s"),
    "days at nine": span("2024-01-01 09:00", "D"),
    "business days": span("2024-01-01", "B"),
    "month ends": span("2020-01-01", "ME"),
    "month starts": span("2020-01-01", "MS"),
    "years": span("1980-01-01", "YS"),
    "hours into summer time": span("2024-03-29 18:00", "h", "Europe/Berlin"),
    "hours out of summer time": span("2024-10-25 19:00", "h", "Europe/Berlin"),
    "days into summer time": span("2024-02-28", "D", "Europe/Berlin"),
    "days at nine into summer time": span("2024-02-28 09:00", "D", "Europe/Berlin"),
    "days in UTC": span("2024-02-28", "D", "UTC"),
    "days at an offset": span("2024-02-28", "D", "+05:30"),
    "hours in dateutil's zone": span("2024-11-01 18:00", "h", "dateutil/America/New_York"),
    **{f"periods of {freq}": pd.period_range("1990-01-01", periods=35, freq=freq) for freq in ("h", "D", "W-WED", "M", "2M", "Q-MAR", "Y")},
    "periods long ago": pd.period_range("1500-01", periods=35, freq="M"),
    "dates": pd.Index(span("2024-01-01", "D").date),
    "steps": pd.RangeIndex(35),
    "steps of five": pd.Index(range(10, 185, 5), dtype="int16"),
    "year numbers": pd.Index(range(1980, 2015)),
}


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_times_go_on(times: pd.Index) -> None:
    series = pd.Series(1.5, times[:30])
    assert_index_equal(plume.forecast(series, **NAIVE).index, times[30:], exact="equiv")
    frame = series.rename_axis("when").rename("y").reset_index()
    assert_series_equal(plume.forecast(frame, time="when", **NAIVE)["when"], pd.Series(times[30:], name="when"))


@pytest.mark.parametrize("name", ["days", "dates", "hours out of summer time", "days into summer time", "year numbers"])
def test_polars_times_go_on(name: str) -> None:
    times = pl.Series("ds", pa.array(TIMES[name]))
    assert_polars_equal(plume.forecast(pl.DataFrame({"ds": times[:30], "y": 1.5}), **NAIVE)["ds"], times[30:])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("days", lambda t: t.strftime("%Y-%m-%d")),
        ("days", str),
        ("days", lambda t: t.strftime("%d/%m/%Y")),
        ("days", lambda t: int(t.strftime("%Y%m%d"))),
        ("month starts", lambda t: t.strftime("%Y-%m")),
        ("month starts", lambda t: int(t.strftime("%Y%m"))),
        ("days at nine", lambda t: t.strftime("%Y-%m-%d %H:%M")),
        ("days at an offset", lambda t: t.isoformat()),
        ("days in UTC", lambda t: t.strftime("%Y-%m-%dT%H:%M:%SZ")),
        ("days in UTC", lambda t: int(t.timestamp())),
        ("hours into summer time", lambda t: int(t.timestamp()) * 1000),
    ],
)
def test_times_in_text_or_digits_are_written_alike(name: str, write: Callable) -> None:
    times = pd.Series(map(write, TIMES[name]), name="date")
    got = plume.forecast(pd.DataFrame({"date": times[:30], "y": 1.5}), **NAIVE)
    assert_series_equal(got["date"], times[30:].reset_index(drop=True))


def test_a_named_zone_places_times_without_one() -> None:
    times = TIMES["hours into summer time"].tz_localize(None)
    assert_index_equal(plume.forecast(pd.Series(1.5, times[:30]), timezone="Europe/Berlin", **NAIVE).index, times[30:])


@pytest.mark.parametrize("names", [["zone", "day"], [None, None]])
@pytest.mark.parametrize("swap", [False, True])
def test_a_multiindex(names: list, swap: bool) -> None:
    index = pd.MultiIndex.from_product([[3, 4], DAYS], names=names)
    series = pd.Series(np.repeat([3.5, 4.5], 30), index.swaplevel() if swap else index, name="units")
    want = pd.MultiIndex.from_product([[3, 4], pd.date_range("2024-01-31", periods=5)], names=names)
    for data in series, series.to_frame():
        got = plume.forecast(data, **NAIVE)
        assert_index_equal(got.index, want.swaplevel() if swap else want)
        assert list(got["plume"]) == [3.5] * 5 + [4.5] * 5


def test_an_index_beside_columns() -> None:
    frame = panel(pd.Series(["a", "b"]), "store")
    want = plume.forecast(frame, **NAIVE)
    assert_frame_equal(plume.forecast(frame.set_index("ds"), **NAIVE), want.set_index("ds"))
    assert_frame_equal(plume.forecast(frame.set_index("ds", drop=False), **NAIVE), want)
    assert_frame_equal(plume.forecast(frame.set_axis(frame.index[::-1] * 3), **NAIVE), want)


def test_rows_without_times_are_numbered() -> None:
    for data in pl.Series([1.5] * 30), pd.DataFrame({"units": [1.5] * 30}):
        assert list(plume.forecast(data, **NAIVE)["ds"]) == [31, 32, 33, 34, 35]


def test_the_input_is_left_alone(sales: pd.DataFrame) -> None:
    sales["extra"] = [{"a": 1}, 2j] * (len(sales) // 2)
    before = sales.copy()
    plume.forecast(sales, id="store", **NAIVE)
    assert_frame_equal(sales, before)


def test_names_with_spaces_around_them() -> None:
    frame = panel(pd.Series([4, 5]), " store").rename(columns={"ds": " date "})
    assert_series_equal(plume.forecast(frame, **NAIVE).dtypes[:2], frame.dtypes[[" store", " date "]])


@pytest.mark.parametrize("name", ["hours out of summer time", "periods of M", "dates", "steps"])
@pytest.mark.parametrize("target", [32.2, 1e6])
def test_when_a_value_is_reached(name: str, target: float) -> None:
    times = TIMES[name]
    line = pd.DataFrame({"store": 7, "when": times[:30], "y": np.arange(30) + 0.5})
    got = plume.forecast(line, time="when", horizon=5, model="polynomial", degree=1, reaches=target)
    assert list(got.columns) == ["store", "plume-reaches", "ds-q-10", "ds-q-50", "ds-q-90"]
    if target < 35:
        assert_series_equal(got["ds-q-50"], pd.Series(times[32:33], name="ds-q-50"))
    else:
        assert got["ds-q-50"].isna().all()
        assert got["ds-q-50"].dtype == ("Int64" if name == "steps" else line["when"].dtype)


def test_a_wide_result() -> None:
    frame = panel(pd.Series([4, 5], dtype="category"), "item").assign(store=3)
    got = plume.forecast(frame, id=["store", "item"], wide=True, groups="store", horizon=2, model="naive")
    means = [10.5, 20.5, 31]
    want = {"store": 3, "item": pd.Categorical([4, 5, None]), "2024-01-31": means, "2024-02-01": means}
    assert_frame_equal(got, pd.DataFrame(want))


def test_an_empty_result_has_the_types_too() -> None:
    frame = panel(pd.Series([4, 5], dtype="category"))
    got = plume.detect(frame, model="naive", only_anomalies=True)
    assert_frame_equal(got[["key", "ds"]], frame[["key", "ds"]][:0])
