import multiprocessing
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import numpy as np
import pytest
from helpers import draw_genomes

import kheplab


def test_scores_equal_the_eval_command(source, run_program):
    experiment = kheplab.Experiment(source)
    genomes = draw_genomes(experiment, 100)
    result = experiment.evaluate_genomes(genomes, trials=7, seed=5)
    for index in (0, 63, 99):
        experiment.save_controller(genomes[index], "controller.json")
        expected = run_program("eval", source, "--controller", "controller.json", "--trials", 7, "--seed", 5)
        assert result.fitnesses[index] == expected["fitness"]
        assert result.success_rates[index] == expected["success"]
        assert result.step_counts[index] == sum(trial["steps"] for trial in expected["each"])
        descriptors = [trial.get("descriptor", []) for trial in expected["each"]]
        np.testing.assert_allclose(result.descriptors[index], np.mean(descriptors, axis=0), atol=1e-3)


@pytest.mark.parametrize("kind", ["mlp", "elman", "rbf", "ctrnn"])
def test_defaults_are_the_trial_count_and_seed_of_the_experiment(kind, run_program):
    experiment = kheplab.Experiment("maze", {"network.kind": kind, "evolution.trials": np.int64(3)})
    genomes = draw_genomes(experiment, 1)
    experiment.save_controller(genomes[0], "controller.json")
    expected = run_program("eval", "maze", "--controller", "controller.json", "--trials", 3)
    assert experiment.evaluate_genomes(genomes).fitnesses[0] == pytest.approx(expected["fitness"], abs=1e-6)


def test_memory_layout_and_batch_size_do_not_change_scores():
    experiment = kheplab.Experiment("maze")
    genomes = draw_genomes(experiment, 40)
    expected = experiment.evaluate_genomes(genomes).fitnesses
    unaligned = np.frombuffer(b"0" + genomes.astype(np.float32).tobytes(), np.float32, offset=1)
    for variant in (
        np.asfortranarray(genomes, dtype=np.float32),
        unaligned.reshape(genomes.shape),
        genomes.astype(object),
        genomes.tolist(),
    ):
        np.testing.assert_array_equal(experiment.evaluate_genomes(variant).fitnesses, expected)
    np.testing.assert_array_equal(experiment.evaluate_genomes(genomes[::-3]).fitnesses, expected[::-3])
    assert experiment.evaluate_genomes(genomes[:0]).descriptors.shape == (0, 2)


def test_large_batches_equal_small_ones():
    experiment = kheplab.Experiment("maze", {"evolution.steps": 30})
    genomes = draw_genomes(experiment, 300)
    expected = experiment.evaluate_genomes(genomes[-3:], trials=1000).fitnesses
    np.testing.assert_array_equal(experiment.evaluate_genomes(genomes, trials=1000).fitnesses[-3:], expected)


def test_threads_and_forked_processes_give_the_same_scores():
    experiment = kheplab.Experiment("maze", {"network.kind": "rbf"})
    genomes = draw_genomes(experiment, 200)
    expected = experiment.evaluate_genomes(genomes).fitnesses
    with ThreadPoolExecutor(2) as executor:
        results = list(executor.map(experiment.evaluate_genomes, [genomes] * 2))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results.append(pool.apply_async(experiment.evaluate_genomes, [genomes]).get(timeout=60))
    for result in results:
        np.testing.assert_array_equal(result.fitnesses, expected)


def test_a_long_call_releases_the_gil_and_stops_on_sigint():
    script = """
import os, signal, threading, numpy, kheplab
signal.signal(signal.SIGINT, signal.default_int_handler)
experiment = kheplab.Experiment("maze", {"evolution.steps": 1_000_000})
genomes = numpy.zeros((1000, experiment.genome_size))
# The timer's thread needs the GIL to send the signal.
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    experiment.evaluate_genomes(genomes, trials=1000)
except KeyboardInterrupt:
    print("interrupted", experiment.evaluate_genomes(genomes[:0]).fitnesses.shape)
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert process.stdout == "interrupted (0,)\n", process.stderr


@pytest.mark.parametrize(
    ("genomes", "options", "message"),
    [
        (np.zeros((3, 56)), {}, "genomes: expected shape (n, 57), got (3, 56)"),
        (np.zeros(57), {}, "genomes: expected shape (n, 57), got (57,)"),
        ([[0] * 57, [0]], {}, "genomes: expected an array of real numbers"),
        ([[10**400] * 57], {}, "genomes: expected an array of real numbers"),
        (np.full((1, 57), 1j), {}, "genomes: expected an array of real numbers: got dtype complex128"),
        ([["1"] * 57], {}, "genomes: expected an array of real numbers: got dtype <U1"),
        (np.zeros((1, 57)), {"trials": True}, "trials: expected an integer from 1 to 1000000, got True"),
        ([[0] * 57, [0] * 56 + [np.nan]], {}, "genomes[1, 56]: expected a finite number from -1000000 to"),
        (np.full((1, 57), 1e7), {}, "got 10000000"),
        (np.zeros((1, 57)), {"trials": 0}, "trials: expected an integer from 1 to 1000000, got 0"),
        (np.zeros((1, 57)), {"seed": -1}, "seed: expected an integer from 0 to"),
    ],
)
def test_invalid_arguments_raise_value_error(genomes, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        kheplab.Experiment("maze").evaluate_genomes(genomes, **options)


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("mase", {}, "`maze`"),
        ("maze", {"": 1}, "expected a dotted key"),
        ("maze", ["seed=3"], r"overrides: expected a dict or None, got \['seed=3'\]"),
        ("maze", {"seed": np.clongdouble(1)}, "overrides: seed: expected a finite number"),
        ("goal", {}, "goal task"),
        ("maze", {"network.hiden": 3}, "overrides: .*hiden.*hidden"),
        ("maze", {"network.hidden": 501}, "network.hidden.*501.*0 to 500"),
        ("maze", {"robot.diameter": float("nan")}, "robot.diameter: expected a finite number.*got nan"),
    ],
)
def test_invalid_settings_raise_value_error(name, overrides, message):
    with pytest.raises(ValueError, match=message):
        kheplab.Experiment(name, overrides)


def test_a_formula_that_is_not_finite_raises_value_error():
    experiment = kheplab.Experiment(
        "maze", {"task": {"name": "ratio", "fitness": "1 / trial_sum(left_speed)"}}
    )
    with pytest.raises(ValueError, match=r"task\.fitness gave NaN or infinity"):
        experiment.evaluate_genomes(np.zeros((1, experiment.genome_size)))


def test_override_values_may_be_mappings_and_numpy_values():
    robot = MappingProxyType({"diameter": np.longdouble(60.5), "top_speed": np.float32(70)})
    overrides = {"robot": robot, "network.hidden": np.array([3, 4]), "evolution.stop_on_success": np.True_}
    settings = kheplab.Experiment("maze", overrides).settings
    assert (settings["robot"]["diameter"], settings["robot"]["top_speed"]) == (60.5, 70)
    assert settings["network"]["hidden"] == [3, 4]
    assert settings["evolution"]["stop_on_success"] is True
