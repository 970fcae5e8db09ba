"""Forecast time series in pandas or polars, with bands that mean what they say.

    future = plume.forecast(sales, horizon=28)

Each function runs the plume binary, so its numbers are the command line's.
"""

from plume._api import Evaluation, Model, detect, evaluate, forecast, load, train
from plume._errors import InputError, PlumeError, PlumeWarning
from plume._plot import plot

__all__ = ["Evaluation", "InputError", "Model", "PlumeError", "PlumeWarning", "detect", "evaluate", "forecast", "load", "plot", "train"]
