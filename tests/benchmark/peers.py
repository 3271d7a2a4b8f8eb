"""Times DuckDB or junitparser on the benchmark's files: peers.py TASK FOLDER prints seconds."""

import json
import sys
import time
from pathlib import Path

import duckdb
from junitparser import JUnitXml

PERCENTILES = """
    CREATE TEMP TABLE answer AS
    SELECT test, lane, quantile_cont(microseconds, [0.5, 0.95])
    FROM read_parquet($results, hive_partitioning = false) JOIN recent USING (report)
    WHERE outcome <> 'skipped'
    GROUP BY test, lane
"""
RECENT = """
    CREATE TEMP TABLE recent AS
    SELECT report, lane FROM read_parquet($reports)
    QUALIFY epoch(time) >= max(epoch(time)) OVER () - 28 * 86400
"""


def percentiles(columns: Path) -> float:
    """Median and p95 for each test and lane. Choosing the window's files is not timed."""
    segments = json.loads((columns / "manifest.json").read_text())["segments"]
    database = duckdb.connect()
    database.execute(RECENT, {"reports": [str(columns / one["reports"]["path"]) for one in segments]})
    recent = {report for (report,) in database.execute("SELECT report FROM recent").fetchall()}
    results = [str(columns / one["results"]["path"]) for one in segments if recent.intersection(one["ids"])]
    began = time.perf_counter()
    database.execute(PERCENTILES, {"results": results})
    return time.perf_counter() - began


def parse(reports: Path) -> float:
    """Reads each case's names, time and outcome."""
    began = time.perf_counter()
    for path in reports.iterdir():
        for suite in JUnitXml.fromfile(str(path)):
            for case in suite:
                _ = (case.classname, case.name, case.time, case.result)
    return time.perf_counter() - began


if __name__ == "__main__":
    print({"duckdb": percentiles, "junitparser": parse}[sys.argv[1]](Path(sys.argv[2])))
