from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot

import plume


@pytest.fixture(autouse=True)
def close_figures() -> Iterator[None]:
    yield
    pyplot.close("all")


@pytest.mark.parametrize(
    "shape",
    [
        pd.DataFrame,
        pl.from_pandas,
        lambda f: f.set_index(["store", "date"])["units"],
        lambda f: f.assign(date=f["date"].dt.strftime("%d.%m.%Y")),
        lambda f: f.assign(date=f["date"].dt.to_period("D"), store=f["store"].astype("category")),
        lambda f: f.assign(date=f["date"].dt.tz_localize("Asia/Tokyo")),
    ],
)
def test_each_chart_has_its_own_series(sales: pd.DataFrame, shape: Callable) -> None:
    data = shape(sales.assign(price=sales["units"] / 7).sample(frac=1, random_state=1))
    figure = plume.plot(data, plume.forecast(data, horizon=7, target="units", model="naive", groups="total"), history=10)
    want = sales.pivot(index="date", columns="store", values="units").assign(**{"*": lambda wide: wide.sum(axis=1)})[-10:]
    assert sorted(axes.get_title("left") for axes in figure.axes) == sorted(want.columns)
    for axes in figure.axes:
        actual, forecast = axes.lines
        assert list(pd.to_datetime(actual.get_xdata())) == list(want.index)
        np.testing.assert_array_equal(actual.get_ydata(), want[axes.get_title("left")])
        np.testing.assert_allclose(forecast.get_ydata(), want[axes.get_title("left")].iloc[-1])
        assert [band.get_label() for band in axes.collections] == ["95%", "80%"]


def test_what_followed_is_shown(sales: pd.DataFrame) -> None:
    forecast = plume.train(sales, horizon=7, model="naive").predict(sales, as_of="2024-12-01")
    [axes] = plume.plot(sales, forecast, series="north").axes
    assert axes.lines[0].get_xdata()[-1] == axes.lines[1].get_xdata()[-1] == pd.Timestamp("2024-12-08")
    with pytest.raises(plume.InputError, match='no "nord"'):
        plume.plot(sales, forecast, series="nord")


def test_a_lone_series_of_steps() -> None:
    series = pd.Series(np.arange(30) + 0.5, name="$cost_$")
    figure = plume.plot(series, plume.forecast(series, horizon=2, model="naive").copy())
    figure.draw_without_rendering()
    assert figure.axes[0].get_title("left") == "$cost_$"
    assert list(figure.axes[0].lines[1].get_xdata()) == [30, 31]
