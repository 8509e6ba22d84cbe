"""Neural controllers as functions from observations to actions."""

from numpy.typing import ArrayLike

from kheplab import _native
from kheplab._arguments import convert_array, convert_mask
from kheplab._types import Float32Array, StrPath

ACTION_SIZE = 2


class Controller:
    """A network with its weights, from `Experiment.create_controller`, `load_controller` or `Run.champion`.

    An Elman network or a CTRNN keeps state between calls, so call `reset` before each episode. A pickled
    or deep-copied controller has the same weights, and starts with cleared state.
    """

    def __init__(self, policy: _native.Policy) -> None:
        if not isinstance(policy, _native.Policy):
            raise TypeError(
                f"policy: expected a native Policy, got {type(policy).__name__}; "
                "use load_controller(path) or Experiment.create_controller(genome)"
            )
        self._policy = policy

    @property
    def input_size(self) -> int:
        """The length of one observation."""
        return self._policy.count_inputs()

    @property
    def genome(self) -> Float32Array:
        """A copy of the genes, in the order that `Experiment.evaluate_genomes` takes."""
        return self._policy.get_genome()

    def __call__(self, observations: ArrayLike) -> Float32Array:
        """Map shape (input_size,) to (2,), or (n, input_size) to (n, 2) with separate state for each row."""
        array = convert_array("observations", observations, (self.input_size,), (None, self.input_size))
        return self._policy.compute_actions(array.ravel()).reshape(*array.shape[:-1], ACTION_SIZE)

    def reset(self, mask: ArrayLike | None = None) -> None:
        """Clear the recurrent state of the rows where the boolean array `mask` is true, or of all rows."""
        self._policy.reset(None if mask is None else convert_mask("mask", mask))

    def save(self, path: StrPath) -> None:
        """Write the network to `path` as JSON, for `--controller` and `run --from`."""
        self._policy.save(path)


def load_controller(path: StrPath) -> Controller:
    """Read a `champion.json`, or a file that `Controller.save` wrote."""
    return Controller(_native.Policy.open(path))
