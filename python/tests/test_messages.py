"""Errors, warnings, notes, progress and Ctrl-C."""

import logging
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import plume


def with_cell(frame: pd.DataFrame, value: object) -> pd.DataFrame:
    frame = frame.astype({"units": object})
    frame.loc[5, "units"] = value
    return frame


@pytest.mark.parametrize(
    ("spoil", "keywords", "message"),
    [
        (lambda f: with_cell(f, "12kg"), {}, r'^the frame, row 5: column "units": "12kg" is not a number'),
        (lambda f: with_cell(f, "line 3 --horizon"), {}, r'"line 3 --horizon" is not a number'),
        (lambda f: with_cell(f, float("inf"))[2:], {}, r'^the frame, row 3 \(index 5\): column "units"'),
        (lambda f: pl.from_pandas(with_cell(f, "12kg").astype({"units": str})), {}, r'^the frame, row 5: column "units"'),
        (lambda f: pd.concat([f, f[:1]], ignore_index=True), {}, r"on both row 0 and row 480; set duplicates to sum"),
        (lambda f: f.assign(price=f["units"] / 7), {}, r"choose one with target=NAME, or make each a series with target=all"),
        (lambda f: f, {"target": "unit"}, r'target: there is no column "unit"'),
        (lambda f: f, {"horizon": 0}, r"^horizon: 0 is impossible"),
        (lambda f: f, {"horizon": None}, r"Add horizon=N"),
        (lambda f: f, {"samples": 0}, r"^samples: .*1 or more$"),
        (lambda f: f, {"series": []}, r"^series is empty"),
        (lambda f: f[:0], {}, r"^the frame is empty"),
        (lambda f: f[["date", "units", "units"]], {}, r'2 columns named "units"'),
        (lambda f: "absent.csv", {}, r"absent\.csv"),
    ],
)
def test_bad_input(sales: pd.DataFrame, spoil: Callable, keywords: dict, message: str) -> None:
    with pytest.raises(ValueError, match=message) as raised:
        plume.forecast(spoil(sales), **{"horizon": 3, "model": "naive", **keywords})
    assert raised.type is plume.InputError


def test_a_bad_plan_is_named(sales: pd.DataFrame) -> None:
    plan = pd.DataFrame({"date": pd.date_range("2024-12-31", periods=3), "price": [1.5, 2.5, "dear"]})
    with pytest.raises(plume.InputError, match=r'^future_path, row 2: column "price"'):
        plume.forecast(sales.assign(price=sales.index / 100), horizon=3, future="price", future_path=plan, tune=False)


def test_a_bad_model(sales: pd.DataFrame, tmp_path: Path) -> None:
    (tmp_path / "bad.plume").write_text("no model")
    with pytest.raises(plume.InputError, match=r"bad\.plume: "):
        plume.load(tmp_path / "bad.plume")
    with pytest.raises(plume.InputError, match=r"^the model: "):
        plume.Model(b"no model").predict(sales)


def test_a_bad_call(sales: pd.DataFrame) -> None:
    with pytest.raises(TypeError, match="'horizn'; did you mean 'horizon'"):
        plume.forecast(sales, horizn=3)
    with pytest.raises(TypeError, match="not list"):
        plume.forecast([1, 2, 3], horizon=3)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_failure_is_not_the_inputs_fault(sales: pd.DataFrame) -> None:
    with pytest.raises(plume.PlumeError, match="no space") as raised:
        plume.forecast(sales, horizon=3, model="naive", output="/dev/full")
    assert raised.type is plume.PlumeError


@pytest.mark.parametrize("quiet", [False, True])
def test_notes_and_warnings(sales: pd.DataFrame, quiet: bool, caplog: pytest.LogCaptureFixture) -> None:
    sales["price"] = sales.index % 3 + 0.5
    plan = pd.DataFrame({"store": "north", "date": pd.date_range("2024-12-31", periods=3), "price": 1.5})
    with caplog.at_level(logging.INFO, "plume"), pytest.warns(plume.PlumeWarning, match="lack of future covariates") as caught:
        got = plume.forecast(sales, horizon=3, future="price", future_path=plan, tune=False, quiet=quiet)
    assert set(got["store"]) == {"north"}
    assert caught[0].filename == __file__
    assert ("the frame: 480 rows, 4 series, daily" in caplog.text) != quiet


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_progress_shows_and_ctrl_c_leaves_nothing(root: Path, tmp_path: Path) -> None:
    code = f"""
import pandas as pd, plume, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
sales = pd.read_csv({str(root / "configs/sales.csv")!r}).assign(price=1.5)
plan = pd.DataFrame({{"date": ["2024-12-31"], "price": 1.5}})
plume.forecast(sales, horizon=1, future="price", future_path=plan, steps=20000, threads=1, output="out.csv")
"""
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stderr=terminal, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as python:
        os.close(terminal)
        try:
            shown = b""
            while b"\rtraining: " not in shown:
                assert select.select([screen], [], [], 120)[0], shown
                shown += os.read(screen, 1000)
            [child] = [stat.parent for stat in Path("/proc").glob("[0-9]*/stat") if parent_of(stat) == python.pid]
            assert list(tmp_path.iterdir())
            python.send_signal(signal.SIGINT)  # to Python alone, as a notebook may send it
            assert python.wait(60) == -signal.SIGINT
        finally:
            python.kill()
            os.close(screen)
    assert not child.exists()
    assert not list(tmp_path.iterdir())


def parent_of(stat: Path) -> int | None:
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:  # the process has ended
        return None
