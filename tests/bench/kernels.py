"""The Google Benchmark programs that were built beside the others."""

import json
import subprocess
from collections.abc import Iterator

from options import Options
from report import Figures, Table, progress
from shim import Json

PROGRAMS = ("search_bench", "encoder_bench")
OTHER_MODELS = ("e5-small-v2", "paraphrase-multilingual-MiniLM-L12-v2")
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}


def figures_of(result: Json) -> Figures:
    if result.get("error_occurred"):
        raise SystemExit(f"{result['name']} failed: {result['error_message']}")
    rates = {name.replace("_", " ").capitalize(): rate for name, rate in result.items() if name.endswith("_second")}
    return {"Time, µs": result["real_time"] * MICROSECONDS[result["time_unit"]], **rates}


def run(options: Options) -> Iterator[Table]:
    environment = {"REMORA_TEST_MODELS": str(options.models), "REMORA_MODELS_DIR": str(options.models)}
    for name in PROGRAMS:
        if not (program := options.programs / name).exists():
            progress(f"kernels: there is no {program}")
            continue
        progress(f"kernels: {name}")
        results = json.loads(subprocess.check_output([program, "--benchmark_format=json"], env=environment))
        columns: dict[str, Figures] = {}
        for result in results["benchmarks"]:
            for measure, value in figures_of(result).items():
                columns.setdefault(measure, {})[result["name"]] = value
        yield Table(name, columns)
