"""Frames of polars."""

from collections.abc import Mapping

import polars as pl
import pyarrow as pa

from plume._frames import Frame


class PolarsFrame(Frame):
    def __init__(self, data: pl.DataFrame | pl.LazyFrame | pl.Series) -> None:
        if isinstance(data, pl.Series):
            data = data.to_frame(data.name or "y")
        elif isinstance(data, pl.LazyFrame):
            data = data.collect()
        self.schema, self.table = data.schema, data.to_arrow()

    def like(self, table: pa.Table, models: Mapping[str, str], indexed: bool) -> pl.DataFrame:
        frame = pl.DataFrame(table)
        return frame.with_columns(self._typed(frame[name], self.schema[model]) for name, model in models.items())

    @staticmethod
    def _typed(values: pl.Series, dtype: pl.DataType) -> pl.Series:
        if isinstance(dtype, pl.Enum):  # which may lack a new item
            dtype = pl.Enum(pl.concat([dtype.categories, values.drop_nulls()]).unique(maintain_order=True))
        return values.cast(dtype)
