# Goal reaching in a world that changes: the wheels are swapped, and the rules must be learned again.
task: goal
classifiers:
  epochs: 1200
  reward: progress        # a teacher would give the answer away
  check_every: 10         # epochs; this is how finely the time to recover is measured

# Each entry has an `epoch`, and any of `goal: {at: [X, Y]}`, `walls` and `swap_wheels`.
changes:
  - {epoch: 600, swap_wheels: true}
