"""Frames of pandas, whose index may hold the times and the ids."""

import contextlib
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_integer_dtype

from plume._frames import Frame, check_names


class PandasFrame(Frame):
    def __init__(self, data: pd.DataFrame | pd.Series, steps_in_index: bool = False) -> None:
        self._roles: dict[str, object] = {}
        self._as_text: set[str] = set()
        if isinstance(data, pd.Series):
            data = data.to_frame("y" if data.name is None else data.name)
            self._roles["target"], steps_in_index = str(data.columns[0]), True
        check_names(map(str, data.columns))
        self.index = data.index
        self.labels: dict[str, Hashable] = {str(label): label for label in data.columns}
        self.levels = self._name_levels(steps_in_index)
        self.columns = {name: pd.Series(self.index.get_level_values(level)) for name, level in self.levels.items()}
        self.columns |= {str(label): values for label, values in data.items()}
        self.table = pa.table({name: self._arrow(name) for name in self.columns})

    def _name_levels(self, steps_in_index: bool) -> dict[str, int]:
        """Return the index's levels that say something, under names that no column has, and note their roles."""
        index, names = self.index, list(self.index.names)
        distinct = list(index.levels) if isinstance(index, pd.MultiIndex) else [index]
        timed = [i for i, values in enumerate(distinct) if infer_dtype(values) in ("datetime64", "datetime", "date", "period")]
        if not timed and is_integer_dtype(distinct[-1]):
            if steps_in_index or (len(names) > 1 and names[-1] is None):
                timed = [len(names) - 1]
            elif names == [None]:  # it only numbers the rows
                return {}
        time = timed[-1] if timed and "ds" not in self.labels else None
        levels: dict[str, int] = {}
        for i, label in enumerate(names):
            name = str(label) if label is not None else "ds" if i == time else f"level_{i}"
            if name not in self.labels and name not in levels:  # else it is a column too, as after set_index(drop=False)
                levels[name] = i
        if time in levels.values():
            self._roles["time"] = next(name for name, i in levels.items() if i == time)
            if len(levels) == len(names) > 1:
                self._roles["id"] = [name for name, i in levels.items() if i != time]
        return levels

    def _arrow(self, name: str) -> pa.Array:
        values = self.columns[name]
        if isinstance(values.dtype, pd.PeriodDtype):
            return pa.array(values.dt.asfreq("us", how="start").array.view("i8").view("M8[us]"), from_pandas=True)
        with contextlib.suppress(pa.ArrowException, TypeError, OverflowError):
            array = pa.array(values, from_pandas=True)
            if not isinstance(array.type, pa.BaseExtensionType):
                return array
        # Such as UUIDs, or a word among numbers, which the binary will point to.
        self._as_text.add(name)
        return pa.array(map(str, values), pa.string(), mask=np.asarray(values.isna()), size=len(values))

    def roles(self) -> dict[str, object]:
        return self._roles

    def row(self, position: int) -> str:
        label = self.index[position : position + 1].tolist()[0]
        if isinstance(label, int) and label == position:
            return f"row {position}"
        return f"row {position} (index {', '.join(map(str, label)) if isinstance(label, tuple) else label})"

    def like(self, table: pa.Table, models: Mapping[str, str], indexed: bool) -> pd.DataFrame:
        frame = pd.DataFrame(
            {
                name: self._typed(table[name], models[name]) if name in models else table[name].to_pandas(date_as_object=False)
                for name in table.column_names
            },
            copy=False,
        )
        if levels := [name for name in self.levels if indexed and name in frame]:
            keys = [pd.Index(frame.pop(name)) for name in levels]  # set_index of pandas 3 may widen whole numbers
            frame.index = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
            frame.index.names = [self.index.names[self.levels[name]] for name in levels]
            if isinstance(frame.index, pd.DatetimeIndex) and isinstance(self.index, pd.DatetimeIndex):
                with contextlib.suppress(ValueError):  # samples, for one, do not keep to it
                    frame.index = pd.DatetimeIndex(frame.index, freq=self.index.freq)  # type: ignore[arg-type]
        frame.columns = pd.Index([self.labels.get(name, name) if name in models else name for name in frame.columns], tupleize_cols=False)
        return frame

    def _typed(self, array: pa.ChunkedArray, model: str) -> pd.Series:
        dtype = self.columns[model].dtype
        if isinstance(dtype, pd.PeriodDtype):
            return pd.Series(pd.arrays.PeriodArray(array.to_numpy().view("i8"), dtype=pd.PeriodDtype("us")).asfreq(dtype.freq))  # type: ignore[arg-type]
        values: pd.Series = array.to_pandas(integer_object_nulls=True)
        if model in self._as_text:
            values = values.map({str(value): value for value in self.columns[model].unique()})
        if isinstance(dtype, pd.CategoricalDtype):
            new = pd.Index(values.dropna().unique()).difference(dtype.categories)
            dtype = pd.CategoricalDtype(dtype.categories.append(new), dtype.ordered) if len(new) else dtype
        elif array.null_count and isinstance(dtype, np.dtype) and dtype.kind in "iub":
            dtype = pd.array(np.empty(0, dtype)).dtype  # its nullable twin, such as Int32
        return values.astype(dtype)
