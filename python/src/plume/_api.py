"""The functions and the results that users see."""

from __future__ import annotations

import html
import io
import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar, Unpack, overload

from plume import _plot
from plume._arguments import Location, takes
from plume._commands import ModelFile, run, run_on
from plume._keywords import DetectKeywords, EvaluateKeywords, ForecastKeywords, PredictKeywords, TrainKeywords
from plume._results import restore

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    Pandas: TypeAlias = pd.DataFrame | pd.Series | Location
    Polars: TypeAlias = pl.DataFrame | pl.LazyFrame | pl.Series
    Data: TypeAlias = Pandas | Polars

Table = TypeVar("Table", covariant=True)


@overload
def forecast(data: Pandas, *, output: None = None, **keywords: Unpack[ForecastKeywords]) -> pd.DataFrame: ...
@overload
def forecast(data: Polars, *, output: None = None, **keywords: Unpack[ForecastKeywords]) -> pl.DataFrame: ...
@overload
def forecast(data: Data, *, output: Location, **keywords: Unpack[ForecastKeywords]) -> None: ...
@takes(ForecastKeywords)
def forecast(data: Data, *, output: Location | None = None, **keywords: Unpack[ForecastKeywords]) -> object:
    """Train on a frame and forecast every series in it. Only horizon is required.

    The result has the input's id and time columns, then the mean, named plume, and the bands.
    With output, such as "forecast.html" or "forecast.xlsx", that file is written instead.
    """
    return _plot.remember(_table(data, ["forecast"], ForecastKeywords, keywords, output), keywords)


@takes(TrainKeywords)
def train(data: Data, **keywords: Unpack[TrainKeywords]) -> Model:
    """Train on a frame, and return a model that forecasts this or later data. Only horizon is required."""
    reply, _ = run_on(data, ["train"], TrainKeywords, keywords, output="-")
    return Model(reply.output)


def load(path: Location) -> Model:
    """Read a model that Model.save or `plume train` wrote, from a file or an s3:// URL."""
    return Model(run(["copy-model", os.fspath(path), "-"]).output)


class Model(ModelFile):
    """A trained model, from train or load. It holds the command line's model file, and can be pickled."""

    __module__ = "plume"

    def __repr__(self) -> str:
        return f"<plume.Model, {len(self._content):,} bytes>"

    @overload
    def predict(self, data: Pandas, *, output: None = None, **keywords: Unpack[PredictKeywords]) -> pd.DataFrame: ...
    @overload
    def predict(self, data: Polars, *, output: None = None, **keywords: Unpack[PredictKeywords]) -> pl.DataFrame: ...
    @overload
    def predict(self, data: Data, *, output: Location, **keywords: Unpack[PredictKeywords]) -> None: ...
    @takes(PredictKeywords)
    def predict(self, data: Data, *, output: Location | None = None, **keywords: Unpack[PredictKeywords]) -> object:
        """Forecast from the end of each series in a frame, seen in training or not.

        The frame is read as the training data was. The result and output are as in plume.forecast.
        """
        return _plot.remember(_table(data, ["predict", self], PredictKeywords, keywords, output), {**keywords, "from_": self})

    def save(self, path: Location) -> None:
        """Write the model to a file or an s3:// URL, whole or not at all."""
        run(["copy-model", "-", os.fspath(path)], content=lambda: self._content)


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Generic[Table]):
    """A backtest: the tables of `plume evaluate`, and its report, which a notebook shows."""

    backtest: Table
    """Every forecast beside the truth, y, with its cutoff."""
    metrics: Table
    """Each metric of each model, for the whole panel (with null ids) and for each series.

    With groups, the column whole-panel tells the panel's rows from those of a sum.
    """
    steps: Table
    """The metrics at each step of the horizon."""
    segments: Table
    """The metrics in each segment, such as the small series or one region's."""
    series: Table
    """The segments of each series."""
    outputs: Table
    """The scores of totals, quantiles and probabilities."""
    summary: str
    """The comparison, as the command prints it."""
    report: str
    """The report, as a page of HTML."""

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        # In a frame of its own, so that its styles and scripts stay out of the notebook. There a bare link would open the notebook.
        page = self.report.replace('<a href="#', '<a href="about:srcdoc#')
        return (
            f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" title="Backtest"'
            ' style="width: 100%; height: 45rem; border: 0"></iframe>'
        )


@overload
def evaluate(data: Pandas, *, output: Location | None = None, **keywords: Unpack[EvaluateKeywords]) -> Evaluation[pd.DataFrame]: ...
@overload
def evaluate(data: Polars, *, output: Location | None = None, **keywords: Unpack[EvaluateKeywords]) -> Evaluation[pl.DataFrame]: ...
@takes(EvaluateKeywords)
def evaluate(data: Data, *, output: Location | None = None, **keywords: Unpack[EvaluateKeywords]) -> Evaluation[object]:
    """Backtest models against simple baselines. Only horizon is required.

    With output, the report and the tables are also written into that folder.
    """
    reply, frame = run_on(data, ["evaluate"], EvaluateKeywords, keywords, output)
    with zipfile.ZipFile(io.BytesIO(reply.output)) as files:

        def table(name: str, timed: bool = False) -> object:
            restored = restore(files.read(f"{name}.parquet"), reply, frame, of_scores=not timed)
            return frame.like(restored.table, restored.models, indexed=timed)

        return Evaluation(
            backtest=table("backtest", timed=True),
            metrics=table("metrics"),
            steps=table("steps"),
            segments=table("segments"),
            series=table("series"),
            outputs=table("outputs"),
            summary=files.read("summary.txt").decode(),
            report=files.read("report.html").decode(),
        )


@overload
def detect(data: Pandas, *, output: None = None, **keywords: Unpack[DetectKeywords]) -> pd.DataFrame: ...
@overload
def detect(data: Polars, *, output: None = None, **keywords: Unpack[DetectKeywords]) -> pl.DataFrame: ...
@overload
def detect(data: Data, *, output: Location, **keywords: Unpack[DetectKeywords]) -> None: ...
@takes(DetectKeywords)
def detect(data: Data, *, output: Location | None = None, **keywords: Unpack[DetectKeywords]) -> object:
    """Score each row of a frame as an anomaly, going forward in time.

    With output, the table is written to that file instead.
    """
    return _table(data, ["detect"], DetectKeywords, keywords, output)


def _table(
    data: Data, command: Sequence[str | ModelFile], declaration: type, keywords: Mapping[str, object], output: Location | None
) -> object:
    reply, frame = run_on(data, command, declaration, keywords, output)
    if output is not None:
        return None
    restored = restore(reply.output, reply, frame)
    return frame.like(restored.table, restored.models, indexed=True)
