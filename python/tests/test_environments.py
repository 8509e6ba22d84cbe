import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers import vector as vector_wrappers
from helpers import create_controller

import kheplab

ROBOT_COLOUR = (213, 94, 0)


@pytest.mark.filterwarnings("error")
def test_check_env_passes_without_warnings(source):
    check_env(gymnasium.make("kheplab/Maze-v0", experiment=source).unwrapped)


def test_every_registered_environment_steps():
    names = [name for name in gymnasium.registry if name.startswith("kheplab/")]
    assert {"kheplab/Maze-v0", "kheplab/FollowLeft-v0", "kheplab/Kheperax-v0"} <= set(names)
    for name in names:
        envs = gymnasium.make_vec(name, num_envs=3)
        assert isinstance(envs, kheplab.KheperaVectorEnv)
        envs.reset()
        assert envs.step(envs.action_space.sample())[0] in envs.observation_space


def test_episodes_equal_the_trials_of_the_eval_command(source, run_program):
    env = kheplab.KheperaEnv(source)
    controller = create_controller(env.experiment)
    controller.save("controller.json")
    expected = run_program("eval", source, "--controller", "controller.json", "--trials", 6, "--seed", 9)
    for index, trial in enumerate(expected["each"]):
        observation, _ = env.reset(seed=9 if index == 0 else None)
        np.testing.assert_allclose(env.get_pose(), trial["start"], atol=1e-3)
        controller.reset()
        rewards, terminated, truncated = [], False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, info = env.step(controller(observation))
            rewards.append(reward)
        assert sum(rewards) == pytest.approx(trial["fitness"], abs=1e-9)
        assert len(rewards) == trial["steps"]
        assert truncated == (len(rewards) == env.experiment.settings["evolution"]["steps"])
        assert info == {"is_success": trial["success"], "crashed": trial["crashed"]}


def test_the_vector_environment_equals_sync_vector_env(source):
    # More than one block of 64 lanes, and short episodes, so that resets are frequent.
    experiment, count = kheplab.Experiment(source, {"evolution.steps": 25}), 70
    actual = kheplab.KheperaVectorEnv(experiment, count)
    expected = gymnasium.vector.SyncVectorEnv([lambda: kheplab.KheperaEnv(experiment)] * count)
    rng = np.random.default_rng(1)
    for seed in (4, None, [None, 8] * (count // 2)):
        assert data_equivalence(actual.reset(seed=seed), expected.reset(seed=seed), exact=True)
        for _ in range(51):
            actions = rng.uniform(0, 1.2, (count, 2)).astype(np.float32)
            assert data_equivalence(actual.step(actions), expected.step(actions), exact=True)


def test_the_last_observation_follows_the_last_move():
    short, long = (kheplab.KheperaEnv("maze", overrides={"evolution.steps": steps}) for steps in (3, 4))
    short.reset(seed=1)
    long.reset(seed=1)
    for _ in range(3):
        actual, expected = short.step([0.5, -0.5]), long.step([0.5, -0.5])
    assert (actual[3], expected[3]) == (True, False)
    np.testing.assert_array_equal(actual[0], expected[0])
    with pytest.raises(gymnasium.error.ResetNeeded):
        short.step([0, 0])


def test_vector_wrappers_record_the_fitness():
    experiment = kheplab.Experiment("maze")
    controller = create_controller(experiment)
    envs = vector_wrappers.RecordEpisodeStatistics(kheplab.KheperaVectorEnv(experiment, 5))
    envs = vector_wrappers.DictInfoToList(vector_wrappers.NormalizeReward(vector_wrappers.ClipAction(envs)))
    observations, _ = envs.reset(seed=20)
    returns = {}
    while len(returns) < 5:
        observations, *_, infos = envs.step(controller(observations))
        for index, info in enumerate(infos):
            if "episode" in info:
                returns.setdefault(index, info["episode"]["r"])
    for index, episode_return in returns.items():
        result = experiment.evaluate_genomes([controller.genome], trials=1, seed=20 + index)
        assert episode_return == pytest.approx(result.fitnesses[0])


def test_returned_arrays_are_not_reused():
    envs = kheplab.KheperaVectorEnv("maze", 4)
    envs.reset(seed=1)
    first, second = (envs.step(np.ones((4, 2))) for _ in range(2))
    assert not any(np.shares_memory(a, b) for a, b in zip(first[:4], second[:4], strict=True))
    assert first[4] is not second[4]


def test_formulas_may_be_undefined_where_the_eval_command_does_not_use_them():
    task = {
        "name": "countdown",
        "variables": {"remaining": {"initial": 3, "update": "remaining - 1"}},
        "termination": "remaining == 0",
        "fitness": "6 / (step_count - 1)",
    }
    env = kheplab.KheperaEnv("maze", overrides={"task": task, "network.inputs": ["2 / remaining"]})
    env.reset(seed=1)
    steps = [env.step([0, 0]) for _ in range(3)]
    assert [(step[0].item(), *step[1:3]) for step in steps] == [(1, 0, False), (2, 6, False), (0, -3, True)]


def test_an_input_that_is_not_finite_raises_until_a_reset():
    env = kheplab.KheperaEnv("maze", overrides={"network.inputs": ["1 / (1 - left_speed)"]})
    env.reset(seed=1)
    with pytest.raises(ValueError, match=re.escape("network.inputs[0] gave NaN or infinity")):
        env.step([1, 1])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    env.reset()
    assert env.step([0.5, 0])[0].item() == 2


def test_invalid_actions_raise_value_error_and_change_nothing():
    envs, expected = kheplab.KheperaVectorEnv("maze", 2), kheplab.KheperaVectorEnv("maze", 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((2, 2)))
    envs.reset(seed=1)
    expected.reset(seed=1)
    with pytest.raises(ValueError, match=re.escape("actions: expected shape (2, 2), got (4,)")):
        envs.step(np.zeros(4))
    with pytest.raises(ValueError, match=re.escape("actions[1, 0]: expected a finite number, got NaN")):
        envs.step([[0, 0], [np.nan, 0]])
    assert data_equivalence(envs.step(np.full((2, 2), 5)), expected.step(np.ones((2, 2))), exact=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kheplab.KheperaVectorEnv("maze", 0), "num_envs: expected an integer from 1"),
        (lambda: kheplab.KheperaEnv(render_mode="human"), "render_mode: .*'ansi'.*got 'human'"),
        (lambda: kheplab.KheperaEnv(kheplab.Experiment("maze"), overrides={"seed": 2}), "overrides"),
        (lambda: kheplab.KheperaEnv().reset(options={"start": 1}), "options: .*start"),
        (lambda: kheplab.KheperaVectorEnv("maze", 3).reset(seed=[1, 2]), "seed: expected 3 seeds, got 2"),
        (lambda: kheplab.KheperaEnv().reset(options="start"), "options: expected a dict.*got 'start'"),
        (lambda: kheplab.KheperaVectorEnv("maze", True), "num_envs: .*got True"),
        (lambda: kheplab.KheperaVectorEnv("maze", 2).reset(seed=[1, -1]), r"seed\[1\]: .*got -1"),
        (lambda: kheplab.KheperaVectorEnv("maze", 2).reset(seed=b"12"), "seed: .*got b'12'"),
        (lambda: kheplab.KheperaVectorEnv("maze", 2).reset(seed=np.array(3)), r"seed: .*got array\(3\)"),
    ],
)
def test_invalid_arguments_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("env_class", "method_name"),
    [
        (kheplab.KheperaEnv, "get_pose"),
        (kheplab.KheperaEnv, "render"),
        (kheplab.KheperaVectorEnv, "get_poses"),
        (kheplab.KheperaVectorEnv, "render"),
    ],
)
def test_a_call_before_reset_names_the_method(env_class, method_name):
    with pytest.raises(gymnasium.error.ResetNeeded, match=re.escape(f"before {method_name}()")):
        getattr(env_class(render_mode="ansi"), method_name)()


def test_poses_equal_those_of_single_environments():
    envs, env = kheplab.KheperaVectorEnv("maze", 3), kheplab.KheperaEnv("maze")
    envs.reset(seed=np.array([7, 2, 5]))
    for seed, pose in zip((7, 2, 5), envs.get_poses(), strict=True):
        env.reset(seed=seed)
        assert pose.tolist() == env.get_pose().tolist()


def test_the_rgb_frame_shows_the_robot_at_its_position():
    env = kheplab.KheperaEnv("maze", render_mode="rgb_array")
    env.reset(seed=2)
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((256, 512, 3), np.uint8)
    row, column = np.argwhere((frame == ROBOT_COLOUR).all(axis=2)).mean(axis=0)
    np.testing.assert_allclose(np.array([column, 256 - row]) * 600 / 512, env.get_pose()[:2], atol=3)


def test_text_frames_show_the_walls_the_robot_and_its_path():
    envs = kheplab.KheperaVectorEnv("maze", 2, overrides={"arena": "maze-100x100"}, render_mode="ansi")
    envs.reset(seed=1)
    for _ in range(20):
        envs.step(np.ones((2, 2)))
    frames = envs.render()
    assert len(set(frames)) == 2
    assert all("#" in frame and "@" in frame for frame in frames)
    assert "*" in "".join(frames)
