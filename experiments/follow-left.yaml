# A skill for the goal robot: drive along a wall, keeping it on the left.
task: follow-left
arena: comb
robot: {diameter: 55, top_speed: 50, motor_noise: 0.1}    # the goal robot
evolution: {population: 150, generations: 150, steps: 300, refine: {after: 90, rounds: 3}}
