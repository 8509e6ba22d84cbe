"""Reads the runs that the `kheplab` program has saved."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab import _native
from kheplab._types import StrPath
from kheplab.controller import Controller
from kheplab.experiment import Experiment

INTEGER_COLUMNS = ("generation", "epoch", "episodes", "steps")


class Run:
    """A saved run as of its last checkpoint. It keeps no file open, and is picklable.

    Attributes:
        directory: The run's directory.
        history: An array for each column of `history.csv`, for `pandas.DataFrame(run.history)`.
            NaN marks a value that was not measured.
        settings: Every setting, nested as in an experiment file.
        test: The champion's results as `kheplab eval --json` names them, or None if the run is unfinished.
    """

    def __init__(self, directory: StrPath) -> None:
        run = _native.SavedRun(directory)
        self.directory = Path(directory)
        self.history: dict[str, NDArray[Any]] = {
            name: values.astype(np.int64) if name in INTEGER_COLUMNS and np.isfinite(values).all() else values
            for name, values in run.get_history()
        }
        self._settings_json = run.get_settings_json()
        self.settings: dict[str, Any] = json.loads(self._settings_json)
        self.test: dict[str, float] | None = json.loads(run.get_test_json())
        # An invalid champion raises only on access, so that the history and the settings stay readable.
        self._champion: Controller | Exception | None
        try:
            policy = run.get_champion()
            self._champion = None if policy is None else Controller(policy)
        except (OSError, RuntimeError, ValueError) as error:
            self._champion = error.with_traceback(None)

    def __repr__(self) -> str:
        return f"Run({str(self.directory)!r})"

    @property
    def champion(self) -> Controller | None:
        """The network chosen on validation trials, or None for the goal task, which learns rules."""
        if isinstance(self._champion, Exception):
            raise self._champion
        return self._champion

    @cached_property
    def experiment(self) -> Experiment:
        """The run's settings as an `Experiment`. The goal task raises ValueError."""
        return Experiment._from_json(self._settings_json)


def load_run(directory: StrPath) -> Run:
    """Read the run in `directory`, which may be unfinished or still training.

    Raises:
        ValueError: If `directory` is not a run.
        RuntimeError: If the run is damaged.
    """
    return Run(directory)


def load_runs(directory: StrPath) -> list[Run]:
    """Read every run at or below `directory`, such as the members of a sweep."""
    return [Run(run_directory) for run_directory in _native.find_runs(directory)]
