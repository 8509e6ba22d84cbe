"""Constants and functions that several test modules share."""

from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).parents[2]


def draw_genomes(experiment, count):
    return np.random.default_rng(1).normal(size=(count, experiment.genome_size))


def create_controller(experiment):
    return experiment.create_controller(draw_genomes(experiment, 1)[0])
