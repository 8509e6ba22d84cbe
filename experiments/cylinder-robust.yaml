# Walls and cylinder that holds up on fresh trials, in under 2 billion steps.
task: cylinder
network: {kind: elman, hidden: 5}

evolution:
  population: 400
  generations: 660
  validation_trials: 2000
  refine:                 # the paper's GA finds the behaviour, and racing then polishes it
    after: 240            # generations
    starts: 3             # that share them, as any one may settle on a poor behaviour
    trials: 4             # in the first round
    rounds: 4             # each drops the weaker half, and gives the rest twice as many trials
    mutation_rate: 1
    mutation_size: 0.3
