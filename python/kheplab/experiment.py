"""Evaluates the genomes of an external optimizer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import _native
from kheplab._arguments import MAX_COUNT, convert_array, convert_integer, convert_seed, encode_overrides
from kheplab._types import Float64Array, StrPath
from kheplab.controller import Controller


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    """The results of n genomes over their trials."""

    fitnesses: Float64Array
    """The mean fitness, of shape (n,)."""
    descriptors: Float64Array
    """The mean descriptor, of shape (n, descriptor_size)."""
    success_rates: Float64Array
    """The fraction of the trials that succeeded, of shape (n,)."""
    step_counts: NDArray[np.int64]
    """The total number of steps, of shape (n,)."""


class Experiment:
    """An evolution experiment's task, arenas, robot and network. It is immutable, thread-safe and picklable.

    Args:
        source: The name of a built-in experiment, or the path of a YAML file.
        overrides: Values by dotted key, as for `--set`, such as `{"network.hidden": 10}`.

    Raises:
        ValueError: If `source`, a key or a value is invalid, or the task is `goal`.
    """

    def __init__(self, source: StrPath, overrides: Mapping[str, Any] | None = None) -> None:
        self.__setstate__(_native.load_settings_json(source, encode_overrides(overrides)))

    @classmethod
    def _from_json(cls, settings_json: str) -> "Experiment":
        experiment = cls.__new__(cls)
        experiment.__setstate__(settings_json)
        return experiment

    def __getstate__(self) -> str:
        return self._settings_json

    def __setstate__(self, settings_json: str) -> None:
        self._settings_json: str = settings_json
        self._simulator = _native.Simulator(settings_json)

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of every setting, nested as in an experiment file."""
        return dict(json.loads(self._settings_json))

    @property
    def genome_size(self) -> int:
        """The number of genes in a genome."""
        return self._simulator.count_genes()

    @property
    def descriptor_size(self) -> int:
        """The number of values in a descriptor, which is 0 if the task has none."""
        return self._simulator.count_descriptor_values()

    @property
    def input_names(self) -> list[str]:
        """The name of each value in an observation, such as `proximity[2]`."""
        return self._simulator.list_input_names()

    def evaluate_genomes(
        self, genomes: ArrayLike, *, trials: int | None = None, seed: int | None = None
    ) -> EvaluationResult:
        """Run every genome on the trials of `kheplab eval --trials TRIALS --seed SEED`.

        The call uses all cores and releases the GIL. Ctrl-C interrupts it.

        Args:
            genomes: Shape (n, genome_size). Genes are rounded to float32.
            trials: The number of trials for each genome. The default is `evolution.trials`.
            seed: Selects the trials. The default is the experiment's `seed`.

        Raises:
            ValueError: If the shape is wrong, a gene is NaN or beyond ±1e6, or a formula is not finite.
        """
        array = convert_array("genomes", genomes, (None, self.genome_size))
        trial_count = None if trials is None else convert_integer("trials", trials, 1, MAX_COUNT)
        fitnesses, descriptors, success_rates, step_counts = self._simulator.evaluate_genomes(
            array.ravel(), trial_count, convert_seed(seed)
        )
        descriptors = descriptors.reshape(len(array), self.descriptor_size)
        return EvaluationResult(fitnesses, descriptors, success_rates, step_counts)

    def create_controller(self, genome: ArrayLike) -> Controller:
        """Return the experiment's network with the weights of `genome`, of shape (genome_size,)."""
        return Controller(self._simulator.create_policy(convert_array("genome", genome, (self.genome_size,))))

    def save_controller(self, genome: ArrayLike, path: StrPath) -> None:
        """Write the network of `genome` to `path` as JSON, for `--controller` and `run --from`."""
        self.create_controller(genome).save(path)
