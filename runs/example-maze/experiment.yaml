task: maze
seed: 1
robot:
  diameter: 70
  wheel_base: 53
  top_speed: 80
  sensor_noise: 0.05
  motor_noise: 0
  collision_response: terminate
network:
  kind: mlp
  hidden: 5
  steepness: 1
  overlap: 1
  activation: logistic
  output_activation: logistic
evolution:
  optimizer: ga
  population: 100
  generations: 200
  trials: 4
  steps: 250
  validation_trials: 200
  stop_on_success: false
  initialization: uniform
  first_weights: 3
  elites: 5
  crossover: 0.6
  mutation_rate: 0.1
  mutation_size: 1
arena:
  name: maze-60x30
  size: [600, 300]
  walls:
    - [[200, 0], [200, 150]]
    - [[400, 300], [400, 150]]
  cylinders: []
  lights: []
