"""Plots the best fitness of a sweep: the mean and standard deviation over the seeds, for each value of a key.

kheplab sweep maze --seeds 1-10 --vary network.kind=mlp,elman --out runs/kinds
python plot_sweep.py runs/kinds network.kind --out kinds.png
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import kheplab


def format_setting(run: kheplab.Run, key: str) -> str:
    """Return the value of the dotted `key` as a label. An arena or a task is labelled with its name."""
    value: Any = run.settings
    for part in key.split("."):
        if not isinstance(value, dict) or part not in value:
            raise ValueError(f"key: {run.directory} has no setting {key}")
        value = value[part]
    return str(value.get("name", value) if isinstance(value, dict) else value)


def load_history(directory: str, key: str) -> pd.DataFrame:
    """Concatenate the histories of the runs in `directory`, with the setting `key` in the column `value`."""
    runs = [run for run in kheplab.load_runs(directory) if "generation" in run.history]
    if not runs:
        raise ValueError(f"directory: expected evolution runs, found none in {directory}")
    return pd.concat(pd.DataFrame(run.history).assign(value=format_setting(run, key)) for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", help="the sweep's directory")
    parser.add_argument("key", help="the dotted key that the sweep varies")
    parser.add_argument("--out", default="sweep.png", help="the image file to write")
    arguments = parser.parse_args()
    if not Path(arguments.out).parent.is_dir():
        parser.error(f"--out: expected a path in an existing directory, got {arguments.out}")
    try:
        history = load_history(arguments.directory, arguments.key)
    except ValueError as error:
        parser.error(str(error))

    figure = Figure(layout="constrained")
    axes = figure.add_subplot(xlabel="generation", ylabel="best fitness")
    for value, rows in history.groupby("value", sort=False):
        best = rows.groupby("generation")["best"]
        mean, deviation = best.mean(), best.std()
        axes.plot(mean, label=value)
        axes.fill_between(mean.index, mean - deviation, mean + deviation, alpha=0.2)
    axes.legend(title=arguments.key)
    figure.savefig(arguments.out)


if __name__ == "__main__":
    main()
