"""`read_table` against `pandas.read_csv` on simulated files: python benchmarks/tables.py [MB]

pandas is told the encoding and which column holds dates; `read_table` is told nothing.
"""

import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import measure, print_table  # isort: skip

import numpy as np
import pandas as pd

import statlib as sl

rng = np.random.default_rng(0)


def numeric(n: int) -> pd.DataFrame:
    decimals = {f"x{k}": rng.normal(50, 20, n).round(k) for k in range(1, 7)}
    return pd.DataFrame({"id": np.arange(n), "count": rng.poisson(30, n), **decimals})


def mixed(n: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time": pd.date_range("2020-01-01", periods=n, freq="min"),
            "order": [f"A{k:07}" for k in range(n)],
            "city": rng.choice(["London", "Leeds", "York", "Newcastle, Tyne"], n),
            "price": rng.lognormal(3, 1, n).round(2),
            "rating": np.where(rng.random(n) < 0.1, np.nan, rng.integers(1, 6, n)),
        }
    )


def chinese(n: int) -> pd.DataFrame:
    days = pd.date_range("2015-01-01", periods=3000).strftime("%Y/%m/%d")
    letters = [
        rng.choice(list(s), n) for s in ("王李张刘陈杨黄赵", "小文志晓建", "伟芳娜敏静强磊军")
    ]
    return pd.DataFrame(
        {
            "日期": rng.choice(days, n),
            "观测员": list(map("".join, zip(*letters, strict=True))),
            "等级": rng.choice(["优", "良", "轻度污染"], n),
            "PM2.5": rng.lognormal(3, 0.6, n).round(1),
            "PM10": rng.poisson(60, n),
        }
    )


def peak_megabytes(task: Callable[[], object]) -> int:
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def row(make: Callable[[int], pd.DataFrame], encoding: str, dates: list[str], size: float) -> list:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        make(50_000).to_csv(path, index=False, encoding=encoding)
        n = int(0.96 * 50_000 * size / path.stat().st_size)
        make(n).to_csv(path, index=False, encoding=encoding)
        ours = partial(sl.read_table, path)
        theirs = partial(pd.read_csv, path, encoding=encoding, parse_dates=dates)
        pd.testing.assert_frame_equal(ours(), theirs(), check_exact=False)
        rounds = [(measure(ours)[0], measure(theirs)[0]) for _ in range(2)]
        a, b = map(min, zip(*rounds, strict=True))
        megabytes = round(path.stat().st_size / 1e6)
        return [make.__name__, megabytes, round(a), round(b), f"{a / b:.1f}", peak_megabytes(ours)]


if __name__ == "__main__":
    size = 1e6 * float(sys.argv[1] if sys.argv[1:] else 50)
    files = [(numeric, "utf-8", []), (mixed, "utf-8", ["time"]), (chinese, "gbk", ["日期"])]
    print_table(
        (row(*file, size) for file in files),
        ("File", "MB", "read_table, ms", "read_csv, ms", "Times as long", "Peak traced, MB"),
    )
