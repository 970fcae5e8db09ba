"""The tests run against an installed wheel: see the step python of .ci/run."""

import io
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).parents[2]


@pytest.fixture
def sales(root: Path) -> pd.DataFrame:
    """Four stores' last 120 days: date, store and units."""
    frame = pd.read_csv(root / "configs/sales.csv", parse_dates=["date"])
    return frame[frame["date"] > frame["date"].max() - pd.Timedelta(days=120)].reset_index(drop=True)


@pytest.fixture
def command() -> Callable[..., pd.DataFrame]:
    """Run the program that the wheel puts on the PATH, with a frame as CSV on its standard input, and read what it prints."""

    def run(frame: pd.DataFrame, *arguments: str | Path) -> pd.DataFrame:
        program = Path(sysconfig.get_path("scripts"), "plume")
        printed = subprocess.check_output([program, *arguments], input=frame.to_csv(index=False), text=True)
        return pd.read_csv(io.StringIO(printed), float_precision="round_trip") if printed.startswith("unique_id") else pd.DataFrame()

    return run
