"""plume as one of sktime's forecasters."""

import inspect
from typing import ClassVar, Self, Unpack

import pandas as pd
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon

import plume
from plume._arguments import describe, keywords_of, parameters_of
from plume._keywords import TrainKeywords

__all__ = ["PlumeForecaster"]

# sktime says these in its own way: by the shape of y and X, and by the method called.
_SET_BY_SKTIME = {"id", "time", "target", "frequency", "future", "future_path", "future_query", "query", "as_of"}
_SET_BY_SKTIME |= {
    "levels",
    "quantiles",
    "above",
    "total",
    "groups",
    "reaches",
    "time_format",
    "encoding",
    "decimal",
    "sheet",
    "duplicates",
}
_KEYWORDS = {name: keyword for name, keyword in keywords_of(TrainKeywords).items() if name not in _SET_BY_SKTIME}
_TIME, _TARGET = "plume time", "plume target"  # no column of X has these names


class PlumeForecaster(BaseForecaster):  # type: ignore[misc]
    """Forecast with plume: points, intervals and quantiles. One model is trained on a whole panel.

    The columns of X are covariates that are known ahead, except those named in past or static.
    Give fh to fit, or set horizon: a prediction that reaches further has to train again.

    Examples
    --------
    >>> from sktime.datasets import load_airline
    >>> from plume.sktime import PlumeForecaster
    >>> forecaster = PlumeForecaster(tune=False).fit(load_airline(), fh=[1, 2, 3])
    >>> bands = forecaster.predict_interval(coverage=0.95)
    """

    __doc__ = describe(__doc__, _KEYWORDS)
    _tags: ClassVar[dict[str, object]] = {
        "authors": "plume-forecast",
        "maintainers": "plume-forecast",
        "y_inner_mtype": ["pd.DataFrame", "pd-multiindex", "pd_multiindex_hier"],
        "X_inner_mtype": ["pd.DataFrame", "pd-multiindex", "pd_multiindex_hier"],
        "requires-fh-in-fit": False,
        "capability:exogenous": True,
        "capability:insample": False,
        "capability:missing_values": True,
        "capability:pred_int": True,
        "capability:pred_int:insample": False,
    }

    def __init__(self, **keywords: Unpack[TrainKeywords]) -> None:
        inspect.signature(type(self).__init__).bind(self, **keywords)
        for name in _KEYWORDS:
            setattr(self, name, keywords.get(name))
        super().__init__()

    # sktime finds the parameters in the signature.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
        + [p for p in parameters_of(TrainKeywords) if p.name in _KEYWORDS]
    )

    def _fit(self, y: pd.DataFrame, X: pd.DataFrame | None, fh: ForecastingHorizon | None) -> Self:
        self.horizon_ = max(self.horizon or 0, 0 if fh is None else self._steps(fh))
        self.model_ = self._train(self.horizon_) if self.horizon_ else None
        return self

    def _predict(self, fh: ForecastingHorizon, X: pd.DataFrame | None) -> pd.DataFrame:
        return self._forecast(fh, X)[["plume"]].set_axis(self._y.columns, axis=1)

    def _predict_quantiles(self, fh: ForecastingHorizon, X: pd.DataFrame | None, alpha: list[float]) -> pd.DataFrame:
        ascending = sorted(alpha)
        table = self._forecast(fh, X, ascending).filter(like="plume-q-").set_axis(ascending, axis=1)[list(alpha)]
        return table.set_axis(self._get_columns(method="predict_quantiles", alpha=alpha), axis=1)

    def _steps(self, fh: ForecastingHorizon) -> int:
        """Return the horizon that reaches the end of fh from the series that stops first."""
        times = self._y.index.get_level_values(-1)
        observed = pd.Series(times, self._y.index)[self._y.iloc[:, 0].notna()]
        ends = observed.groupby(level=list(range(self._y.index.nlevels - 1))).max() if self._y.index.nlevels > 1 else observed[-1:]
        behind = times[(times > ends.min()) & (times <= self.cutoff[0])].nunique() if len(ends) else 0
        return max(self._ahead(fh)) + behind

    def _train(self, horizon: int) -> plume.Model:
        frame = self._frame()
        keywords = {name: getattr(self, name) for name in _KEYWORDS}
        named = {str(name) for role in ("past", "static", "available") for name in pd.Series(keywords[role], dtype=object)}
        keywords |= {
            "horizon": horizon,
            "target": _TARGET,
            "id": list(frame.index.names[:-1]) or "none",
            "time": _TIME,
            "future": [name for name in frame.columns[1:] if str(name) not in named],
            "frequency": self._frequency(),
            "schedule": keywords["schedule"] or "none",  # fh counts every step
        }
        return plume.train(frame, **keywords)

    def _frequency(self) -> str | None:
        """Name the calendar, which a short history may not show."""
        if isinstance(self.cutoff, pd.PeriodIndex):
            return None
        return pd.DatetimeIndex(self._cutoff_on_calendar()).freqstr if isinstance(self.cutoff, pd.DatetimeIndex) else "1"

    def _cutoff_on_calendar(self) -> pd.Index:
        """Return the cutoff with its frequency, which the MultiIndex of a panel loses."""
        cutoff: pd.Index = self.cutoff
        if isinstance(cutoff, pd.DatetimeIndex) and cutoff.freq is None:
            freq = pd.infer_freq(self._y.index.unique(level=-1).sort_values())
            if freq is None:
                raise plume.InputError("the times of y have no frequency; fill its gaps with asfreq, or use periods")
            return pd.DatetimeIndex(cutoff, freq=freq)
        return cutoff

    def _ahead(self, fh: ForecastingHorizon) -> list[int]:
        return [int(step) for step in fh.to_relative(self._cutoff_on_calendar()).to_pandas()]

    def _frame(self, plan: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the history up to the cutoff, and the covariates' plan after it, as one table."""
        frame: pd.DataFrame = self._y.set_axis([_TARGET], axis=1)
        if self._X is not None:
            frame = pd.concat([frame, self._X.reindex(frame.index)], axis=1)
        frame = frame[frame.index.get_level_values(-1) <= self.cutoff[0]]
        if plan is not None:
            frame = pd.concat([frame, plan])
        names = [*(f"plume id {level}" for level in range(frame.index.nlevels - 1)), _TIME]
        return frame.set_axis(frame.index.set_names(names))

    def _forecast(self, fh: ForecastingHorizon, X: pd.DataFrame | None, quantiles: list[float] | None = None) -> pd.DataFrame:
        steps, wanted, plan = self._steps(fh), self._index(self._ahead(fh)), None
        model = self.model_ if self.model_ and steps <= self.horizon_ else self._train(steps)
        if X is not None and self._X is not None:
            # X need only cover fh. The steps between, which are not returned, borrow their neighbours' values.
            index = self._index(list(range(1, max(self._ahead(fh)) + 1)))
            plan = X.reindex(index)
            between = ~index.isin(wanted)
            plan.loc[between] = plan.bfill().loc[between]
        table = model.predict(self._frame(plan), horizon=steps, quantiles=quantiles)
        return table.reindex(wanted)

    def _index(self, ahead: list[int]) -> pd.Index:
        cutoff = self._cutoff_on_calendar()
        fh = ForecastingHorizon(ahead, freq=getattr(cutoff, "freq", None))
        index: pd.Index = fh.get_expected_pred_idx(y=self._y, cutoff=cutoff)
        return index

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        """Return the settings under which sktime's checks run, on covariates that are random."""
        return [{"tune": False, "extrapolate": True}, {"model": "seasonal-naive", "extrapolate": True}]
