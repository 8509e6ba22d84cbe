import pickle
import re

import numpy as np
import pytest
from helpers import create_controller, draw_genomes

import kheplab


def test_a_controller_keeps_its_genome_when_saved_and_pickled(tmp_path):
    experiment = kheplab.Experiment("maze")
    genome = draw_genomes(experiment, 1)[0].astype(np.float32)
    experiment.save_controller(genome, "controller.json")
    controller = pickle.loads(pickle.dumps(kheplab.load_controller("controller.json")))
    np.testing.assert_array_equal(controller.genome, genome)
    with pytest.raises(FileNotFoundError, match=r"missing.*No such file or directory$"):
        controller.save(tmp_path / "missing/controller.json")


def test_a_controller_matches_a_numpy_forward_pass():
    experiment = kheplab.Experiment("maze", {"network": {"activation": "relu", "output_activation": "tanh"}})
    genome, observations = draw_genomes(experiment, 1)[0], np.random.default_rng(2).random((20, 8))
    units, output_biases = genome[:-2].reshape(5, 11), genome[-2:]
    hidden = np.maximum(units[:, 0] + observations @ units[:, 1:9].T, 0)
    expected = np.tanh(hidden @ units[:, 9:] + output_biases)
    np.testing.assert_allclose(experiment.create_controller(genome)(observations), expected, atol=1e-3)


def test_recurrent_state_is_kept_and_reset_by_row():
    experiment = kheplab.Experiment("maze", {"network.kind": "elman"})
    controller, observations = create_controller(experiment), np.ones((2, 8))
    first = controller(observations)
    controller.reset([True, False])
    assert (controller(observations) == first).all(axis=1).tolist() == [True, False]
    with pytest.raises(ValueError, match=r"expected 2 rows.*got 1"):
        controller(observations[0])
    controller.reset()
    np.testing.assert_array_equal(controller(observations[0]), first[0])


def test_the_constructor_rejects_a_path():
    with pytest.raises(TypeError, match=r"got str; use load_controller\(path\)"):
        kheplab.Controller("controller.json")


def test_a_pickled_controller_starts_with_cleared_state():
    controller = create_controller(kheplab.Experiment("maze", {"network.kind": "elman"}))
    expected = controller(np.ones(8))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(controller))(np.ones(8)), expected)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.array([0, 1], dtype=np.int64), "mask: expected an array of booleans: got dtype int64"),
        ([np.nan, 0.5], "mask: expected an array of booleans: got dtype float64"),
        ([[True], []], "mask: expected an array of booleans"),
        (True, "mask: expected shape (n,), got ()"),
    ],
)
def test_an_invalid_mask_raises_value_error(mask, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        create_controller(kheplab.Experiment("maze")).reset(mask)
