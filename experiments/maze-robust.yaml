# Maze exploration that holds up on fresh trials.
task: maze
evolution: {population: 50, generations: 600, trials: 64, optimiser: cma}
