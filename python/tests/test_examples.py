import os
import runpy
import subprocess
import sys

import matplotlib.image
import pytest
from helpers import REPOSITORY

EXAMPLES_DIRECTORY = REPOSITORY / "python/examples"


def run_example(name, *arguments, exit_code=0):
    command = [sys.executable, EXAMPLES_DIRECTORY / name, *arguments]
    # Idle BLAS threads spin, which is slow on a busy machine.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode == exit_code, process.stderr
    return process


def test_the_cma_mae_example_fills_the_archive_and_its_controller_replays(run_program):
    lines = run_example("cma_mae.py", "--iterations", "10", "--out", "best.json").stdout.splitlines()
    first_score, last_score = (float(line.split()[-1]) for line in lines)
    assert last_score > 1.5 * first_score
    trial = run_program("eval", "kheperax", "--controller", "best.json", "--trials", 1)["each"][0]
    assert max(trial["descriptor"]) > 500


def test_the_plot_example_draws_a_curve_for_each_value(run_program):
    sweep = ["--seeds", "1-2", "--vary", "network.kind=mlp,elman", "--set", "evolution.generations=5"]
    run_program("sweep", "maze", *sweep, "--out", "kinds")
    run_example("plot_sweep.py", "kinds", "network.kind", "--out", "kinds.png")
    pixels = (matplotlib.image.imread("kinds.png")[..., :3] * 255).round()
    for colour in ((31, 119, 180), (255, 127, 14)):
        assert (pixels == colour).all(axis=2).sum() > 200


def test_the_plot_example_labels_an_arena_with_its_name(run_program):
    sweep = ["--seeds", "1", "--vary", "arena=maze-60x30,maze-slanted", "--set", "evolution.generations=1"]
    run_program("sweep", "maze", *sweep, "--out", "arenas")
    load_history = runpy.run_path(EXAMPLES_DIRECTORY / "plot_sweep.py")["load_history"]
    assert load_history("arenas", "arena")["value"].tolist() == ["maze-60x30", "maze-slanted"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cma_mae.py", "--iterations", "0"], "--iterations: expected at least 1, got 0"),
        (["cma_mae.py", "--out", "missing/best.json"], "--out: expected a path in an existing directory"),
        (["plot_sweep.py", ".", "seed"], "directory: expected evolution runs, found none in ."),
        (["plot_sweep.py", REPOSITORY / "tests/data/format-1", "network.knd"], "has no setting network.knd"),
    ],
)
def test_invalid_arguments_print_a_usage_error(arguments, message):
    assert message in run_example(*arguments, exit_code=2).stderr
