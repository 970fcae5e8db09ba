import numpy as np
import pandas as pd
import pytest
from sktime.utils.estimator_checks import check_estimator

import plume
from plume.sktime import PlumeForecaster


@pytest.mark.filterwarnings("ignore")
def test_sktimes_own_checks() -> None:
    results = check_estimator(PlumeForecaster, raise_exceptions=False, verbose=False)
    assert len(results) > 100
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


def test_a_panel_gets_plumes_numbers(sales: pd.DataFrame) -> None:
    y = sales.set_index(["store", "date"]).sort_index()
    want = plume.forecast(y, horizon=5, tune=False, quantiles=[0.9, 0.2]).groupby("store").nth([1, 4])
    forecaster = PlumeForecaster(tune=False).fit(y, fh=[2, 5])
    pd.testing.assert_series_equal(forecaster.predict()["units"], want["plume"], check_names=False)
    np.testing.assert_allclose(forecaster.predict_interval(coverage=0.8), want[["plume-lo-80", "plume-hi-80"]])
    np.testing.assert_allclose(forecaster.predict_quantiles(alpha=[0.9, 0.2])["units"][[0.9, 0.2]], want[["plume-q-90", "plume-q-20"]])


def test_covariates_are_used() -> None:
    X = pd.DataFrame({"price": np.random.default_rng(1).uniform(4, 6, 105)}, pd.period_range("2024-01-01", periods=105, freq="D"))
    y = 500 - 60 * X["price"]
    got = PlumeForecaster(tune=False).fit(y[:100], X[:100]).predict([2, 5], X.iloc[[101, 104]])
    np.testing.assert_allclose(got, y.iloc[[101, 104]], rtol=0.1)


def test_series_that_end_early_are_forecast_to_fh() -> None:
    index = pd.MultiIndex.from_product([["a", "b"], pd.date_range("2024-01-01", periods=28)])
    y = pd.DataFrame({"y": np.tile(np.arange(28) % 7 + 0.5, 2)}, index)
    y.iloc[25:28] = y.iloc[-1] = np.nan
    assert list(PlumeForecaster(model="seasonal-naive").fit(y, fh=[1, 2]).predict()["y"]) == [0.5, 1.5, 0.5, 1.5]


def test_an_unknown_parameter() -> None:
    with pytest.raises(TypeError, match="levels"):
        PlumeForecaster(levels=[80])
