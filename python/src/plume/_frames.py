"""The user's frames as Arrow tables, and tables as frames of the same kind."""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from plume._errors import InputError


class Frame(ABC):
    """A frame of pandas or of polars."""

    table: pa.Table

    @abstractmethod
    def like(self, table: pa.Table, models: Mapping[str, str], indexed: bool) -> object:
        """Return a table as this kind of frame.

        models names, for some of its columns, the column of this frame whose type each takes.
        If indexed, what was in the index goes there again.
        """

    def roles(self) -> dict[str, object]:
        """Return the keywords that the frame's own shape implies."""
        return {}

    def row(self, position: int) -> str:
        """Name a row for a message."""
        return f"row {position}"

    def find(self, name: str) -> str | None:
        """Return the column that the binary takes a name for."""
        names: list[str] = self.table.column_names
        return name if name in names else next((own for own in names if own.strip().casefold() == name.casefold()), None)

    def parquet(self) -> bytes:
        """Return the file that the binary reads."""
        table = self.table
        for i, field in enumerate(table.schema):
            if pa.types.is_dictionary(field.type) and pa.types.is_integer(field.type.value_type):
                # Categories are labels even if they are numbers, and only text is sure to be read so.
                table = table.set_column(i, field.name, table[i].cast(pa.dictionary(field.type.index_type, pa.string())))
        file = pa.BufferOutputStream()
        pq.write_table(table, file, compression="none", write_statistics=False)
        content: bytes = file.getvalue()
        return content


def frame_of(data: object, steps_in_index: bool = False) -> Frame | None:
    """Wrap a frame or a series, importing only the library that it is from.

    An index of whole numbers counts as steps in a series, and in a frame only with steps_in_index.
    """
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame | pandas.Series):
        from plume._pandas import PandasFrame

        return PandasFrame(data, steps_in_index)
    if (polars := sys.modules.get("polars")) and isinstance(data, polars.DataFrame | polars.LazyFrame | polars.Series):
        from plume._polars import PolarsFrame

        return PolarsFrame(data)
    return None


def check_names(names: Iterable[str]) -> None:
    """Refuse columns that cannot be told apart."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'the frame has {count} columns named "{name}"; rename or drop all but one')


def decoded(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the values themselves, where they are stored as categories."""
    return values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values
