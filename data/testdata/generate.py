"""Writes the Parquet files and workbooks that the tests read, each with the library named in it.

pip install pandas polars pyarrow duckdb openpyxl xlsxwriter && python generate.py
"""

import shutil
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import xlsxwriter

here = Path(__file__).parent
out = here / "parquet"
shutil.rmtree(out, ignore_errors=True)
out.mkdir()
y = [1.5, 2.5, 3.5]
small = {"index": False, "write_statistics": False}

for frequency in ["M", "Q-MAR", "Y-JUN", "W-TUE", "B", "h"]:
    pd.DataFrame({"ds": pd.period_range("2024-02-02", periods=3, freq=frequency), "y": y}).to_parquet(
        out / f"pandas-{frequency}.parquet", **small
    )
berlin = pd.date_range("2024-03-30 23:00", periods=3, freq="h", tz="Europe/Berlin")
pd.DataFrame({"ds": berlin, "y": y}).to_parquet(out / "pandas-int96.parquet", use_deprecated_int96_timestamps=True, **small)
pd.DataFrame({"ds": [1, 2, 3], "y": pd.array([-0.375, 6e-8, 65504], dtype="float16")}).to_parquet(out / "pandas-float16.parquet", **small)

midnights = [datetime(2024, 1, d) for d in (1, 2, 3)]
pl.DataFrame({"ds": midnights, "y": y}).with_columns(pl.col("ds").dt.replace_time_zone("Asia/Tokyo")).write_parquet(
    out / "polars-zone.parquet"
)
pl.DataFrame({"ds": [timedelta(hours=h) for h in (1, 2, 3)], "y": y}).write_parquet(out / "polars-duration.parquet")

for name, columns in {
    "uuid": "'0cc175b9-c0f1-b6a8-31c3-99e269772661'::uuid AS unique_id, i AS ds, i * 0.5::double AS y",
    "decimal": "1097::decimal(10,0) AS store_id, DATE '2024-01-01' + i::int AS day, (i * -0.025)::decimal(30,3) AS units",
    "time": "DATE '2024-01-01' AS date, TIME '09:00' + to_minutes(30 * i) AS time, i * 0.5::double AS y",
    "interval": "i AS ds, i * 0.5::double AS y, to_days(i::int) AS wait",
}.items():
    duckdb.sql(f"COPY (SELECT {columns} FROM range(1, 4) t(i)) TO '{out}/duckdb-{name}.parquet'")
rows = "SELECT store, 2024 + i // 2 AS batch, i AS ds, i * 0.5::double AS y FROM range(1, 4) t(i), (VALUES ('a b'), ('c')) s(store)"
duckdb.sql(f"COPY ({rows}) TO '{out}/duckdb-parts' (FORMAT parquet, PARTITION_BY (store, batch))")
(out / "duckdb-parts" / "_SUCCESS").touch()

table = [
    ["store", "date", "sales"],
    ["a", date(2024, 1, 1), 5],
    [None, "=B2+1", "=C2*2"],
    ["b", date(2024, 1, 1), "=SUM(C2:C3)"],
    [None, "=B4+1", "=C2-5"],
]
book = openpyxl.Workbook()
for row in table:
    book.active.append(row)
book.active.merge_cells("A2:A3")
book.active.merge_cells("A4:A5")
book.save(here / "openpyxl.xlsx")

with xlsxwriter.Workbook(here / "xlsxwriter.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
    sheet = book.add_worksheet()
    for r, row in enumerate(table):
        sheet.write_row(r, 0, row)
    sheet.merge_range("A2:A3", "a")
    sheet.merge_range("A4:A5", "b")
