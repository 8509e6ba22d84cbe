"""Runs pyribs' CMA-MAE on the Kheperax benchmark, and saves the elite that ends farthest from the start.

python cma_mae.py --iterations 500 --out best.json
kheplab show kheperax --controller best.json
"""

import argparse
from pathlib import Path

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler

import kheplab

# Kheperax's fitness is never below this, and its QD score counts from it.
MIN_FITNESS = -0.5
START_POSITION = (150, 150)
EMITTER_COUNT = 8


def create_scheduler(genome_size: int, seed: int) -> Scheduler:
    grid_options = {
        "solution_dim": genome_size,
        "dims": (50, 50),
        "ranges": [(0, 1000), (0, 1000)],
        "qd_score_offset": MIN_FITNESS,
        "seed": seed,
    }
    archive = GridArchive(**grid_options, learning_rate=0.01, threshold_min=MIN_FITNESS)
    emitters = [
        EvolutionStrategyEmitter(
            archive,
            x0=np.zeros(genome_size),
            sigma0=0.5,
            ranker="imp",
            selection_rule="mu",
            restart_rule="basic",
            batch_size=64,
            seed=emitter_seed,
        )
        for emitter_seed in range(EMITTER_COUNT * seed, EMITTER_COUNT * (seed + 1))
    ]
    return Scheduler(archive, emitters, result_archive=GridArchive(**grid_options))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--iterations", type=int, default=500, help="each evaluates 512 genomes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", default="best.json", help="the controller file to write")
    arguments = parser.parse_args()
    if arguments.iterations < 1:
        parser.error(f"--iterations: expected at least 1, got {arguments.iterations}")
    if arguments.seed < 0:
        parser.error(f"--seed: expected at least 0, got {arguments.seed}")
    if not Path(arguments.out).parent.is_dir():
        parser.error(f"--out: expected a path in an existing directory, got {arguments.out}")

    experiment = kheplab.Experiment("kheperax")
    scheduler = create_scheduler(experiment.genome_size, arguments.seed)
    archive = scheduler.result_archive
    for iteration in range(1, arguments.iterations + 1):
        result = experiment.evaluate_genomes(scheduler.ask())
        scheduler.tell(result.fitnesses, result.descriptors)
        if iteration in (1, arguments.iterations) or iteration % 50 == 0:
            coverage, qd_score = archive.stats.coverage, archive.stats.qd_score
            print(f"iteration {iteration}: coverage {coverage:.1%}, QD score {qd_score:.0f}")

    elites = archive.data()
    farthest_index = np.linalg.norm(elites["measures"] - START_POSITION, axis=1).argmax()
    experiment.save_controller(elites["solution"][farthest_index], arguments.out)


if __name__ == "__main__":
    main()
