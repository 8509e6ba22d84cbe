import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import REPOSITORY

import kheplab

FORMAT_1_DIRECTORY = REPOSITORY / "tests/data/format-1"


def test_a_run_gives_its_history_settings_and_champion(run_program):
    run_program(
        "run", "maze", "--set", "evolution.generations=12", "--set", "network.hidden=3", "--out", "run"
    )
    run = kheplab.load_run("run")
    expected = pd.read_csv("run/history.csv")
    pd.testing.assert_frame_equal(pd.DataFrame(run.history), expected, check_dtype=False)
    assert run.history["generation"].dtype == "int64"
    assert run.settings["network"]["hidden"] == 3
    assert run.test["fitness"] == run_program("eval", "run")["fitness"]
    result = run.experiment.evaluate_genomes([run.champion.genome], trials=run.test["trials"])
    assert result.fitnesses[0] == run.test["fitness"]
    for step in run_program("trace", "run"):
        assert run.champion(step["inputs"]).tolist() == pytest.approx(step["wheels"], abs=1e-6)


def test_runs_of_format_1_load():
    runs = {run.directory.name: run for run in kheplab.load_runs(FORMAT_1_DIRECTORY)}
    assert runs["stopped-rbf"].test is None
    assert runs["stopped-rbf"].champion([0] * 6).shape == (2,)
    assert runs["goal-changes"].champion is None
    assert runs["goal-changes"].history["epoch"].tolist() == list(range(1, 121))
    assert runs["goal-changes"].history["episodes"].dtype == "int64"
    expected = pd.read_csv(runs["finished-mlp"].directory / "history.csv")
    assert runs["finished-mlp"].history["best"] == pytest.approx(expected["best"].to_numpy())


def test_a_run_is_protected_and_damage_is_reported():
    directory = Path(shutil.copytree(FORMAT_1_DIRECTORY / "finished-mlp", "run"))
    champion_path = directory / "champion.json"
    with pytest.raises(ValueError, match="is a file of a run"):
        kheplab.load_run(directory).champion.save(champion_path)
    champion_path.write_text(json.dumps({**json.loads(champion_path.read_text()), "wheel_bias": [9, 9]}))
    run = pickle.loads(pickle.dumps(kheplab.load_run(directory)))
    with pytest.raises(ValueError, match="is not the champion that the run chose"):
        _ = run.champion
    (directory / "checkpoint.bin").write_bytes(b"")
    with pytest.raises(RuntimeError, match=r"checkpoint\.bin is damaged"):
        kheplab.load_run(directory)
    with pytest.raises(ValueError, match="expected the directory of a run, got missing"):
        kheplab.load_run("missing")


def test_a_pickled_run_does_not_need_its_directory():
    expected = kheplab.load_run(shutil.copytree(FORMAT_1_DIRECTORY / "finished-mlp", "run"))
    shutil.rmtree("run")
    actual = pickle.loads(pickle.dumps(expected))
    assert actual.history["best"].tolist() == expected.history["best"].tolist()
    assert actual.champion.genome.tolist() == expected.champion.genome.tolist()
    assert (actual.experiment.settings, actual.test) == (expected.settings, expected.test)
