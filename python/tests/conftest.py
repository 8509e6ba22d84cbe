"""The `kheplab` program, which gives the expected values, and experiments that cover each kind of task."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from helpers import REPOSITORY

BATTERY_TASK = """
task:
  name: battery
  variables:
    battery:
      initial: uniform()
      update: battery - 0.01
  termination: battery <= 0
  fitness: 1 + trial_mean(left_speed) - trial_min(wall_clearance) / 100 - crashed
  success: step_count > 30
  descriptor: [trial_last(x), trial_last(y), trial_max(battery)]
arena: [maze-60x30, cylinder-40x40, maze-100x100]
robot:
  motor_noise: 0.1
  collision_response: RESPONSE
  lasers: {angles: [-45, 45], range_max: 200}
  wheel_speeds: ["outputs[0] + outputs[1]", "outputs[0] - outputs[1]"]
network:
  kind: elman
  inputs: [proximity, battery, laser_ranges / 200, bumper_left, left_speed, heading / 360]
evolution:
  steps: 80
"""
COLLISION_RESPONSES = ["terminate", "block", "freeze"]


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def run_program():
    """Runs `kheplab --json` with the given arguments, and returns the parsed output."""
    binary = Path(os.environ.get("KHEPLAB_BINARY", REPOSITORY / "target/debug/kheplab"))
    assert binary.is_file(), f"{binary} is missing; run `cargo build`, or set KHEPLAB_BINARY"

    def run(*arguments):
        process = subprocess.run([binary, *map(str, arguments), "--json"], capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    return run


@pytest.fixture(
    params=["maze", "cylinder", "kheperax", "homing", "phototaxis", "t-maze", *COLLISION_RESPONSES]
)
def source(request, tmp_path):
    """A preset, or a file with formulas and several arenas under one collision response."""
    if request.param not in COLLISION_RESPONSES:
        return request.param
    path = tmp_path / "battery.yaml"
    path.write_text(BATTERY_TASK.replace("RESPONSE", request.param))
    return path
