"""Gymnasium environments for any evolution experiment."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from kheplab import _native
from kheplab._arguments import (
    MAX_COUNT,
    MAX_SEED,
    convert_array,
    convert_integer,
    convert_mapping,
    convert_seed,
)
from kheplab._types import BoolArray, Float32Array, Float64Array, StrPath
from kheplab.controller import ACTION_SIZE
from kheplab.experiment import Experiment

RENDER_MODES = ("ansi", "rgb_array")
STEPS_PER_SECOND = 10


class _Backend:
    """The native environments, with the argument handling that both Gymnasium interfaces share."""

    def __init__(
        self,
        experiment: Experiment | StrPath,
        overrides: Mapping[str, Any] | None,
        num_envs: int,
        render_mode: str | None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode: expected one of {(None, *RENDER_MODES)}, got {render_mode!r}")
        if not isinstance(experiment, Experiment):
            experiment = Experiment(experiment, overrides)
        elif convert_mapping("overrides", overrides):
            raise ValueError(f"overrides: expected None with an Experiment instance, got {overrides!r}")
        self.experiment = experiment
        self.render_mode = render_mode
        self.native = _native.VectorEnvironment(experiment._simulator, num_envs, render_mode is not None)
        low, high = np.array(experiment._simulator.list_input_bounds(), dtype=np.float32).T
        self.observation_space = Box(low, high)
        self.action_space = Box(-1.0, 1.0, (ACTION_SIZE,))
        self.has_episode = False

    def reset(
        self, seeds: list[int | None], options: dict[str, Any] | None, rng: np.random.Generator
    ) -> Float32Array:
        """In the first reset, `rng` supplies the seeds that are None."""
        if keys := list(convert_mapping("options", options)):
            raise ValueError(f"options: expected None or an empty dict, got the keys {keys}")
        if not self.has_episode:
            seeds = [int(rng.integers(2**63)) if seed is None else seed for seed in seeds]
        observations = self.native.reset(seeds)
        self.has_episode = True
        return observations

    def require_episode(self, method_name: str) -> None:
        if not self.has_episode:
            raise gymnasium.error.ResetNeeded(f"call reset() before {method_name}()")

    def render_frame(self, index: int) -> str | NDArray[np.uint8]:
        self.require_episode("render")
        if self.render_mode == "ansi":
            return self.native.render_text(index)
        height, width, pixels = self.native.render_frame(index)
        return pixels.reshape(height, width, 3)


class KheperaEnv(gymnasium.Env[Float32Array, ArrayLike]):
    """One robot. An observation is `network.inputs`, and an action is the two outputs, clamped to -1..1.

    A reward is the change in `fitness`, so an episode's return equals its fitness. After `reset(seed=s)`,
    episode k is the trial of `kheplab eval --seed s --trial k`. The last step's info has `is_success` and
    `crashed`.

    Args:
        experiment: The name of a built-in experiment, the path of a YAML file, or an `Experiment`.
        overrides: Values by dotted key, as for `Experiment`.
        render_mode: None, "ansi" for text, or "rgb_array" for an image.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": STEPS_PER_SECOND}  # noqa: RUF012

    def __init__(
        self,
        experiment: Experiment | StrPath = "maze",
        *,
        overrides: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._backend = _Backend(experiment, overrides, 1, render_mode)
        self._is_running = False
        self.experiment = self._backend.experiment
        self.render_mode = render_mode
        self.observation_space = self._backend.observation_space
        self.action_space = self._backend.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Float32Array, dict[str, Any]]:
        """Start episode 0 of `seed`, or without a seed the next episode. There are no `options`."""
        seed = convert_seed(seed)
        super().reset(seed=seed)
        observation = self._backend.reset([seed], options, self.np_random)
        self._is_running = True
        return observation, {}

    def step(self, action: ArrayLike) -> tuple[Float32Array, float, bool, bool, dict[str, Any]]:
        """Apply `action`, of shape (2,), for 100 ms."""
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset() before step()")
        observation, rewards, *flags = self._backend.native.step(
            convert_array("action", action, (ACTION_SIZE,))
        )
        terminated, truncated, succeeded, crashed = (flag.item() for flag in flags)
        self._is_running = not (terminated or truncated)
        info = {} if self._is_running else {"is_success": succeeded, "crashed": crashed}
        return observation, rewards.item(), terminated, truncated, info

    def render(self) -> Any:
        """Return the arena with the robot and its path: a string, or a (height, width, 3) uint8 array."""
        return None if self.render_mode is None else self._backend.render_frame(0)

    def get_pose(self) -> Float64Array:
        """Return x and y in mm, and the heading in degrees."""
        self._backend.require_episode("get_pose")
        return self._backend.native.list_poses()


class KheperaVectorEnv(VectorEnv[Float32Array, ArrayLike, NDArray[Any]]):
    """`num_envs` copies of `KheperaEnv`, which one native call steps together on one core.

    The step after an episode's end ignores its action, and returns the next episode's first observation, a
    reward of 0 and false flags. The other arguments are those of `KheperaEnv`.
    """

    metadata = {**KheperaEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        experiment: Experiment | StrPath = "maze",
        num_envs: int = 1,
        *,
        overrides: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.num_envs = convert_integer("num_envs", num_envs, 1, MAX_COUNT)
        self._backend = _Backend(experiment, overrides, self.num_envs, render_mode)
        self.experiment = self._backend.experiment
        self.render_mode = render_mode
        self.single_observation_space = self._backend.observation_space
        self.single_action_space = self._backend.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Float32Array, dict[str, Any]]:
        """Start an episode in every environment. An integer `seed` gives environment i `seed + i`.

        A list gives each environment its own seed, or with None its next episode. There are no `options`.
        """
        seeds: list[int | None]
        if seed is None:
            seeds = [None] * self.num_envs
        elif isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim > 0):
            seeds = [convert_seed(item, f"seed[{index}]") for index, item in enumerate(seed)]
        else:
            first_seed = convert_integer("seed", seed, 0, MAX_SEED + 1 - self.num_envs)
            super().reset(seed=first_seed)
            seeds = list(range(first_seed, first_seed + self.num_envs))
        return self._backend.reset(seeds, options, self.np_random).reshape(self.num_envs, -1), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Float32Array, Float64Array, BoolArray, BoolArray, dict[str, Any]]:
        """Apply `actions`, of shape (num_envs, 2), for 100 ms."""
        array = convert_array("actions", actions, (self.num_envs, ACTION_SIZE))
        observations, rewards, terminated, truncated, succeeded, crashed = self._backend.native.step(
            array.ravel()
        )
        ended = terminated | truncated
        infos = {}
        if np.count_nonzero(ended):
            infos = {
                "is_success": succeeded,
                "_is_success": ended,
                "crashed": crashed,
                "_crashed": ended.copy(),
            }
        return observations.reshape(self.num_envs, -1), rewards, terminated, truncated, infos

    def render(self) -> Any:
        """Return a tuple with the frame of each environment."""
        if self.render_mode is None:
            return None
        return tuple(map(self._backend.render_frame, range(self.num_envs)))

    def get_poses(self) -> Float64Array:
        """Return shape (num_envs, 3): x and y in mm, and the heading in degrees."""
        self._backend.require_episode("get_poses")
        return self._backend.native.list_poses().reshape(self.num_envs, 3)


def register_environments() -> None:
    """Register each built-in evolution experiment: `follow-left` becomes `kheplab/FollowLeft-v0`."""
    for name in _native.list_evolution_presets():
        gymnasium.register(
            f"kheplab/{name.title().replace('-', '')}-v0",
            entry_point="kheplab:KheperaEnv",
            vector_entry_point="kheplab:KheperaVectorEnv",
            kwargs={"experiment": name},
        )
