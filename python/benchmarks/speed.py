"""Prints the tables in docs/python.md: steps per CPU second, and each feature's time at two sizes.

RAYON_NUM_THREADS=1 python speed.py PATH_OF_KHEPLAB PATH_OF_ENKI
"""

import argparse
import itertools
import json
import math
import os
import pickle
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

import kheplab

Job: TypeAlias = Callable[[], object]
Overrides: TypeAlias = dict[str, Any]

ROUND_COUNT = 3
SECONDS_PER_RATE = 0.4
SECONDS_PER_DURATION = 0.1


def measure_rate(run_once: Callable[[], int]) -> float:
    """Return steps per CPU second. `run_once` returns its number of steps."""
    start_time, step_count = time.process_time(), 0
    while (elapsed := time.process_time() - start_time) < SECONDS_PER_RATE:
        step_count += sum(run_once() for _ in range(10))
    return step_count / elapsed


def measure_duration(job: Job) -> float:
    """Return the CPU seconds of one call."""
    start_time, call_count = time.process_time(), 0
    while (elapsed := time.process_time() - start_time) < SECONDS_PER_DURATION:
        job()
        call_count += 1
    return elapsed / call_count


def run_program(binary: Path, arguments: list[str], overrides: Overrides) -> Path:
    """Run `kheplab run` or `kheplab sweep` on one thread, and return its output directory."""
    output_directory = Path(tempfile.mkdtemp(dir="."), "output")
    options = [f"--set={key}={json.dumps(value)}" for key, value in overrides.items()]
    command = [str(binary), *arguments, *options, "--threads=1", f"--out={output_directory}"]
    if (process := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"kheplab exited with code {process.returncode}: {process.stderr}")
    return output_directory


def train_maze(binary: Path) -> tuple[float, kheplab.Run]:
    """Return the rate of a whole `kheplab run` with 256 individuals, and the run."""
    overrides = {"evolution.population": 256, "evolution.generations": 400}
    start_time = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    directory = run_program(binary, ["run", "maze"], overrides)
    elapsed = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_time
    run = kheplab.load_run(directory)
    return run.history["steps"][-1] / elapsed, run


def generate_formula(term_count: int) -> Overrides:
    terms = " + ".join(f"abs(x - {index} * y)" for index in range(1, term_count + 1))
    return {"task": {"name": "terms", "fitness": f"trial_sum({terms})"}}


def generate_variables(count: int) -> Overrides:
    variables = {f"v{index}": {"update": f"0.5 * v{(index + 1) % count} + x"} for index in range(count)}
    return {"task": {"variables": variables, "fitness": "v0"}}


def generate_lasers(count: int) -> Overrides:
    lasers = {"angles": np.linspace(-90, 90, count), "range_max": 200}
    return {"robot.lasers": lasers, "network.inputs": ["laser_ranges / 200"]}


def generate_image(box_count: int) -> Overrides:
    """Write an image with squares of 12 pixels at random positions, one to every 10,000 pixels."""
    side, path = math.isqrt(box_count * 10_000), Path(f"boxes-{box_count}.pgm")
    pixels = np.full((side, side), 255, dtype=np.uint8)
    for left, top in np.random.default_rng(1).integers(side - 12, size=(box_count, 2)):
        pixels[top : top + 12, left : left + 12] = 0
    path.write_bytes(f"P5 {side} {side} 255\n".encode() + pixels.tobytes())
    return {"arena": {"image": path, "mm_per_pixel": 5}}


def generate_network(kind: str, hidden_count: int) -> Overrides:
    return {"network.kind": kind, "network.hidden": hidden_count}


def measure_genomes(experiment: kheplab.Experiment, genomes: ArrayLike) -> float:
    return measure_rate(lambda: int(experiment.evaluate_genomes(genomes).step_counts.sum()))


def measure_vector_env(name: str, num_envs: int) -> float:
    envs = kheplab.KheperaVectorEnv(name, num_envs)
    envs.reset(seed=1)
    envs.action_space.seed(1)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(64)])
    return measure_rate(lambda: len(envs.step(next(actions))[1]))


def measure_single_env() -> float:
    env = kheplab.KheperaEnv("maze")
    env.reset(seed=1)
    action = np.array([0.5, -0.5], dtype=np.float32)

    def step_once() -> int:
        if any(env.step(action)[2:4]):
            env.reset()
        return 1

    return measure_rate(step_once)


def print_rates(binary: Path, enki: Path) -> None:
    _, run = train_maze(binary)
    assert run.champion is not None
    # The champion under the GA's mutation resembles the population that `kheplab run` evaluates.
    rng, shape = np.random.default_rng(1), (4096, run.experiment.genome_size)
    genomes = run.champion.genome + rng.normal(size=shape) * (rng.random(shape) < 0.1)
    cases: dict[str, Callable[[], float]] = {
        "Enki": lambda: float(subprocess.check_output([enki]).split()[0]),
        "kheplab run maze, 256 individuals": lambda: train_maze(binary)[0],
        "evaluate_genomes, maze, 256": partial(measure_genomes, run.experiment, genomes[:256]),
        "evaluate_genomes, maze, 4096": partial(measure_genomes, run.experiment, genomes),
        "KheperaVectorEnv, maze, 1024": partial(measure_vector_env, "maze", 1024),
        "KheperaVectorEnv, maze, 64": partial(measure_vector_env, "maze", 64),
        "KheperaVectorEnv, kheperax, 1024": partial(measure_vector_env, "kheperax", 1024),
        "KheperaVectorEnv, homing, 1024": partial(measure_vector_env, "homing", 1024),
        "KheperaEnv, maze": measure_single_env,
    }
    for label, generate, usual_size in [("terms", generate_formula, 10), ("boxes", generate_image, 50)]:
        for size in (usual_size, 10 * usual_size):
            experiment = kheplab.Experiment("maze", generate(size))
            cases[f"evaluate_genomes, {size} {label}"] = partial(measure_genomes, experiment, genomes[:256])
    rates = np.array([[measure() for measure in cases.values()] for _ in range(ROUND_COUNT)])
    for name, column in zip(cases, rates.T, strict=True):
        print(f"{name:36} {median(column) / 1e6:8.2f} M/s {median(column / rates[:, 0]):7.1f} x Enki")


def create_experiment_jobs(
    generate: Callable[[int], Overrides], size: int, robot_count: int = 256
) -> Mapping[str, Job]:
    """Return a job for each use of an experiment. No collision ends a trial, so the step count is fixed."""
    overrides = {"robot.collision_response": "block", **generate(size)}
    experiment, rng = kheplab.Experiment("maze", overrides), np.random.default_rng(1)
    genomes, actions = rng.normal(size=(robot_count, experiment.genome_size)), rng.random((robot_count, 2))
    controller = experiment.create_controller(genomes[0])
    observations = rng.random((robot_count, controller.input_size))
    step_count = experiment.settings["evolution"]["steps"]
    envs = [kheplab.KheperaEnv(experiment, render_mode=mode) for mode in ("ansi", "rgb_array")]
    for env in envs:
        env.reset(seed=1)
        for _ in range(step_count):
            env.step([1, 0.5])

    def run_episodes() -> None:
        vector_env = kheplab.KheperaVectorEnv(experiment, robot_count)
        vector_env.reset(seed=1)
        for _ in range(step_count):
            vector_env.step(actions)

    def use_controller() -> None:
        controller.save("controller.json")
        kheplab.load_controller("controller.json")(observations)

    return {
        "Open and pickle": lambda: pickle.loads(pickle.dumps(kheplab.Experiment("maze", overrides))),
        "`evaluate_genomes`": lambda: experiment.evaluate_genomes(genomes),
        "Vector episode": run_episodes,
        "`render`": lambda: [env.render() for env in envs],
        "`Controller`": use_controller,
    }


def create_run_jobs(
    binary: Path, generate: Callable[[int], tuple[str, Overrides]], size: int
) -> Mapping[str, Job]:
    """`generate` returns the program's arguments and the overrides. The training is not timed."""
    arguments, overrides = generate(size)
    directory = run_program(binary, arguments.split(), overrides)
    return {"`load_runs`": lambda: kheplab.load_runs(directory)}


def generate_search(optimizer: str, population: int, **options: Any) -> tuple[str, Overrides]:
    overrides = {f"evolution.{optimizer}.{key}": value for key, value in options.items()}
    return "run maze", {"evolution.optimizer": optimizer, "evolution.population": population, **overrides}


def generate_changes(count: int) -> tuple[str, Overrides]:
    return "run goal", {
        "changes": [{"epoch": 9 * (index + 1), "swap_wheels": True} for index in range(count)]
    }


def generate_action_network(action_count: int) -> tuple[str, Overrides]:
    motions = [{"wheels": [1, 1 - index / action_count], "steps": 4} for index in range(action_count)]
    network = {
        "goals": ["at-goal"],
        "propositions": [{"name": "clear", "reads": "distance", "at_most": 900}],
        "actions": [
            {"name": f"a{index}", "adds": ["at-goal"], "does": [motion]}
            for index, motion in enumerate(motions)
        ],
    }
    return "run goal", {"actions": network, "classifiers.reward": "progress", "classifiers.epochs": 100}


def print_growth(features: list[tuple[str, int, Callable[[int], Mapping[str, Job]]]]) -> None:
    """Print each job's time at the usual size and at ten times it, and their ratio. The sizes alternate."""
    for index, (label, usual_size, create_jobs) in enumerate(features):
        small_jobs, large_jobs = create_jobs(usual_size), create_jobs(10 * usual_size)
        if index == 0:
            print(f"\n| Feature | N | {' | '.join(small_jobs)} |\n|---|--:|{'--:|' * len(small_jobs)}")
        cells = []
        for jobs in zip(small_jobs.values(), large_jobs.values(), strict=True):
            durations = [[1e3 * measure_duration(job) for job in jobs] for _ in range(ROUND_COUNT)]
            small, large = np.median(durations, axis=0)
            cells.append(f"{small:.2f}, {large:.2f} ms ({large / small:.1f}x)")
        print(f"| {label} | {usual_size} | {' | '.join(cells)} |", flush=True)


def print_experiment_growth() -> None:
    features: list[tuple[str, int, Callable[[int], Overrides]]] = [
        ("Trials", 4, lambda size: {"evolution.trials": size}),
        ("Steps", 250, lambda size: {"evolution.steps": size}),
        ("Terms in a formula", 10, generate_formula),
        ("Variables", 3, generate_variables),
        ("Lasers", 3, generate_lasers),
        ("Boxes in an image", 50, generate_image),
        ("Arenas", 2, lambda size: {"arena": ["maze-60x30"] * size}),
        *(
            (f"Units, {kind}", 5, partial(generate_network, kind))
            for kind in ("mlp", "rbf", "elman", "ctrnn")
        ),
    ]
    print_growth(
        [("Genomes or robots", 256, lambda size: create_experiment_jobs(lambda _: {}, 0, size))]
        + [(label, size, partial(create_experiment_jobs, generate)) for label, size, generate in features]
    )


def print_run_growth(binary: Path) -> None:
    optimizers = ("ga", "cma-es", "map-elites", "novelty-search")
    features: list[tuple[str, int, Callable[[int], tuple[str, Overrides]]]] = [
        *((f"Individuals, {name}", 100, partial(generate_search, name)) for name in optimizers),
        ("Cells in an archive", 2500, lambda size: generate_search("map-elites", 100, bins=[50, size // 50])),
        (
            "Entries in a novelty archive",
            2000,
            lambda size: generate_search("novelty-search", 100, archive_rate=1, archive_limit=size),
        ),
        ("Generations", 200, lambda size: ("run maze", {"evolution.generations": size})),
        ("Epochs", 1000, lambda size: ("run goal", {"classifiers.epochs": size})),
        ("Rules", 60, lambda size: ("run goal", {"classifiers.rules": size})),
        ("Actions in a network", 3, generate_action_network),
        ("Changes of the world", 10, generate_changes),
        ("Runs in a sweep", 20, lambda size: (f"sweep maze --seeds 1-{size}", {"evolution.generations": 1})),
    ]
    print_growth(
        [(label, size, partial(create_run_jobs, binary, generate)) for label, size, generate in features]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path, help="the path of the kheplab program")
    parser.add_argument("enki", type=Path, help="the path of the compiled benches/speed/enki.cpp")
    arguments = parser.parse_args()
    binary, enki = arguments.binary.resolve(), arguments.enki.resolve()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        print_rates(binary, enki)
        print_experiment_growth()
        print_run_growth(binary)


if __name__ == "__main__":
    main()
