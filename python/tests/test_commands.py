"""Each function gives the command line's numbers."""

import html
import inspect
import pickle
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from utilsforecast import evaluation, losses, plotting

import plume

Command = Callable[..., pd.DataFrame]


def assert_same_numbers(got: pd.DataFrame, want: pd.DataFrame) -> None:
    want = want.select_dtypes("number")
    assert want.size
    assert_frame_equal(got[want.columns], want, check_exact=True, check_dtype=False)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"steps": 3, "seed": np.int64(5)}, "--set train.steps=3 --seed 5"),
        ({"tune": False, "levels": (50, 99), "details": True}, "--set train.tune=false --levels 50,99 --details"),
        ({"model": "smoothing", "quantiles": np.array([0.1]), "total": 3}, "--model smoothing --quantiles 0.1 --total 3"),
        ({"kind": "naive", "samples": 2, "as_of": pd.Timestamp("2024-12-01")}, "--model naive --samples 2 --as-of 2024-12-01"),
        ({"tune": False, "explain": True, "holidays": "US"}, "--set train.tune=false --explain --set data.holidays=US"),
        ({"model": "naive", "series": ["north", "east"], "above": -1}, "--model naive --series north --series east --above=-1"),
    ],
)
def test_forecast(sales: pd.DataFrame, command: Command, keywords: dict, flags: str) -> None:
    got, want = plume.forecast(sales, horizon=7, **keywords), command(sales, "forecast", "-", "--horizon", "7", *flags.split())
    assert list(got.columns) == ["store", "date", *want.columns[2:]]
    assert list(got["store"]) == list(want["unique_id"])
    assert list(got["date"]) == list(pd.to_datetime(want["ds"]))
    assert_same_numbers(got, want)


def test_a_model_is_the_command_lines(sales: pd.DataFrame, command: Command, tmp_path: Path) -> None:
    model = plume.train(sales, horizon=7, tune=False)
    model.save(tmp_path / "ours.plume")
    command(sales, "train", "-", "--horizon", "7", "--set", "train.tune=false", "-o", tmp_path / "theirs.plume")
    want = command(sales, "predict", tmp_path / "ours.plume", "-", "--total", "5")
    for same in model, pickle.loads(pickle.dumps(model)), plume.load(tmp_path / "theirs.plume"):
        assert_same_numbers(same.predict(sales, total=5), want)
    plume.load(tmp_path / "theirs.plume").save(tmp_path / "copy.plume")
    assert (tmp_path / "copy.plume").read_bytes() == (tmp_path / "theirs.plume").read_bytes()


def test_a_plan_is_a_frame_or_a_file(tmp_path: Path) -> None:
    price = np.random.default_rng(1).uniform(4, 6, 107)
    whole = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=107), "price": price, "units": 500 - 60 * price})
    past, plan = whole[:100], whole[100:].drop(columns="units")
    plan.to_csv(tmp_path / "plan.csv", index=False)
    model = plume.train(past, horizon=7, future=["price"], tune=False)
    want = model.predict(pd.concat([past, plan]))
    np.testing.assert_allclose(want["plume"], whole["units"][100:], rtol=0.1)
    for same in plan, plan.set_index("day")["price"], pl.from_pandas(plan), tmp_path / "plan.csv":
        assert_frame_equal(model.predict(past, future_path=same), want)
    assert (model.predict(past, future_path=plan, scenario="price*1.1")["plume"] < want["plume"]).all()


def test_files_in_and_out(sales: pd.DataFrame, tmp_path: Path) -> None:
    sales.to_csv(tmp_path / "sales.csv", index=False)
    (tmp_path / "job.yaml").write_text("forecast: {horizon: 3}\nmodel: {kind: naive}\n")
    want = plume.forecast(sales, horizon=3, model="naive")
    got = plume.forecast(tmp_path / "sales.csv", config=tmp_path / "job.yaml")
    assert list(got.columns) == list(want.columns)
    assert_same_numbers(got, want)
    assert plume.forecast(sales, config=tmp_path / "job.yaml", output=tmp_path / "out.csv") is None
    assert_same_numbers(pd.read_csv(tmp_path / "out.csv", float_precision="round_trip"), want)
    plume.forecast(sales, config=tmp_path / "job.yaml", output=tmp_path / "out.html")
    assert "north" in (tmp_path / "out.html").read_text()


def test_evaluate(sales: pd.DataFrame, command: Command, tmp_path: Path) -> None:
    sales["region"] = sales["store"].isin(["north", "east"]).map({True: "a", False: "b"})
    result = plume.evaluate(sales, horizon=7, folds=2, model="naive", by="region", output=tmp_path / "ours")
    command(sales, "evaluate", "-", "--horizon", "7", "--folds", "2", "--model", "naive", "--set", "evaluate.by=region", "-o", tmp_path)
    for name in "backtest", "metrics", "steps", "segments", "series":
        assert_same_numbers(getattr(result, name), pd.read_csv(tmp_path / f"{name}.csv", float_precision="round_trip"))
    joined = result.backtest.merge(sales, on=["store", "date"])
    assert len(joined) == 4 * 7 * 2
    assert (joined["y"] == joined["units"]).all()
    assert result.backtest["cutoff"].dtype == sales["date"].dtype
    assert set(result.metrics["store"].fillna("all")) == {"all", *sales["store"]}
    assert result.report == (tmp_path / "ours/report.html").read_text()
    assert html.unescape(re.findall(r'srcdoc="([^"]*)"', result._repr_html_())[0]).replace("about:srcdoc#", "#") == result.report
    assert "naive" in repr(result)


def test_the_panels_scores_are_not_the_totals(sales: pd.DataFrame) -> None:
    metrics = plume.evaluate(sales, horizon=7, folds=1, model="naive", groups="total").metrics
    assert list(metrics.query("store.isna() and model == 'naive' and metric == 'mae'")["whole-panel"]) == [True, False]


def test_detect(sales: pd.DataFrame, command: Command) -> None:
    sales.loc[400, "units"] *= 20
    got = plume.detect(sales, sensitivity=0.5, model="seasonal-naive")
    assert_same_numbers(got, command(sales, "detect", "-", "--sensitivity", "0.5", "--model", "seasonal-naive"))
    found = plume.detect(sales, from_=plume.train(sales, horizon=1, model="seasonal-naive"), only_anomalies=True)
    assert len(found.merge(sales.loc[[400]], on=["store", "date"])) == 1


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas])
def test_utilsforecast_takes_the_results(sales: pd.DataFrame, kind: Callable) -> None:
    frame = kind(sales.set_axis(["ds", "unique_id", "y"], axis=1))
    assert len(plotting.plot_series(frame, plume.forecast(frame, horizon=7, tune=False), level=[80, 95]).axes) == 4
    result = plume.evaluate(frame, horizon=7, folds=1, tune=False)
    scores = evaluation.evaluate(result.backtest, [losses.mae, losses.coverage], level=[95])
    scores, metrics = (pd.DataFrame({name: list(table[name]) for name in table.columns}) for table in (scores, result.metrics))
    ours = metrics.query("metric == 'mae' and unique_id == 'north'").set_index("model")["value"]
    theirs = scores.query("metric == 'mae' and unique_id == 'north'")[ours.index].iloc[0]
    assert len(ours) > 1
    np.testing.assert_allclose(theirs.astype(float), ours)


def test_keywords_are_spelled_out() -> None:
    assert inspect.signature(plume.forecast).parameters["horizon"].annotation == int | None
    assert "The country of the public holidays" in (plume.train.__doc__ or "")
    assert "holidays" not in inspect.signature(plume.Model.predict).parameters


def test_a_plan_given_as_future_is_sent_to_future_path() -> None:
    plan = pd.DataFrame({"ds": [3], "promo": [1]})
    with pytest.raises(plume.InputError, match="give the frame as future_path"):
        plume.forecast(pd.DataFrame({"ds": [1, 2], "y": [3, 4], "promo": [0, 1]}), horizon=1, future=plan)


def test_the_manual_runs(root: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "configs").symlink_to(root / "configs")
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL))
    names: dict = {}
    exec(code.replace("horizon=28", "horizon=28, tune=False"), names)
    assert len(names["future"]) == 28 * 4
    assert (tmp_path / "forecast.png").stat().st_size


def test_incidents_keep_the_zone_and_an_id_named_state() -> None:
    times = pd.date_range("2024-10-10", periods=500, freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"state": 7, "at": times, "load": np.random.default_rng(1).normal(100, 1, 500)})
    frame.loc[450:460, "load"] = 0
    got = plume.detect(frame, id="state", model="seasonal-naive", incidents=True)
    assert list(got.columns[:3]) == ["state", "at", "plume-state"]
    assert list(got.merge(frame.loc[[450]], on=["state", "at"])["plume-state"]) == ["firing"]


def test_a_mapping_is_a_keyword(sales: pd.DataFrame, command: Command) -> None:
    sales["price"] = sales["units"] / 100  # which would seem to raise sales
    got = plume.forecast(sales, horizon=3, as_of="2024-12-20", future="price", signs={"price": "-"}, tune=False, explain=True)
    flags = "--horizon 3 --as-of 2024-12-20 --set data.future=price --set train.tune=false --explain"
    assert_same_numbers(got, command(sales, "forecast", "-", *flags.split(), "--set", 'data.signs={price: "-"}'))
    assert list(got["plume"]) != list(command(sales, "forecast", "-", *flags.split())["plume"])
