# Walls and cylinder, as in the first paper: tell the cylinder from the walls, and stay by it.
# Keys that are left out have the values that `kheplab config maze` shows.
task: cylinder
arena: cylinder-40x40
network: {kind: mlp, hidden: 5}          # mlp, elman or rbf
evolution: {population: 100, generations: 200, trials: 5, steps: 500}
