"""mypy checks this file: it fails if a call's type changes, or if one of the ignored mistakes passes."""

from typing import assert_type

import pandas as pd
import polars as pl

import plume


def calls(pandas: pd.DataFrame, series: pd.Series, polars: pl.DataFrame) -> None:
    assert_type(plume.forecast(pandas, horizon=28, levels=[80, 95]), pd.DataFrame)
    assert_type(plume.forecast(series, horizon=28), pd.DataFrame)
    assert_type(plume.train(polars, horizon=28, future=["price"]).predict(polars, future_path=polars), pl.DataFrame)
    assert_type(plume.evaluate(polars, horizon=28).backtest, pl.DataFrame)
    assert_type(plume.detect(pandas, output="scores.csv"), None)
    plume.train(pandas, horizon="28")  # type: ignore[arg-type]
    plume.train(pandas, gaps="zeros")  # type: ignore[arg-type]
    plume.train(pandas, horizn=28)  # type: ignore[call-arg]
