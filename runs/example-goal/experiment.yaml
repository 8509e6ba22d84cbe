task: goal
seed: 1
robot:
  diameter: 55
  wheel_base: 53
  top_speed: 50
  sensor_noise: 0.05
  motor_noise: 0.1
  collision_response: block
classifiers:
  epochs: 1000
  genetic: true
  covering: false
  reward: teacher
  steps: 10000
  rules: 60
  first_strength: 10
  bid: 0.1
  bid_noise: 0.075
  bid_tax: 0.01
  life_tax: 0.001
  brigade: 0.5
  pairs: 2
  mutation_rate: 0.05
  child_bid: 0.7
  cover_below: 0.5
  check_every: 100
  validation_trials: 30
  frame: robot
  scaling: down
changes: []
actions:
  name: goal-robot
  parameters:
    pi: 20
    theta: 45
    phi: 20
    gamma: 70
    delta: 50
  goals: [at-goal]
  propositions:
    - {name: obstacle-around, reads: distance, above: 900}
    - {name: nothing-around, reads: distance, at_most: 900}
    - {name: goal-ahead, reads: bearing-error, at_most: 35}
    - {name: goal-behind, reads: bearing-error, above: 145}
    - {name: goal-right, reads: bearing, at_most: -35}
    - {name: goal-left, reads: bearing, above: 35}
  actions:
    - {name: straight, needs: [nothing-around], adds: [at-goal], deletes: [], does: [{wheels: [1, 1], steps: 4, until: [obstacle-around]}], correct_when: [nothing-around, goal-ahead]}
    - {name: left, needs: [nothing-around], adds: [at-goal], deletes: [], does: [{wheels: [-1, 1], steps: 4}, {wheels: [1, 1], steps: 4, until: [obstacle-around]}], correct_when: [nothing-around, goal-left]}
    - {name: right, needs: [nothing-around], adds: [at-goal], deletes: [], does: [{wheels: [1, -1], steps: 4}, {wheels: [1, 1], steps: 4, until: [obstacle-around]}], correct_when: [nothing-around, goal-right]}
    - {name: avoid, needs: [obstacle-around], adds: [nothing-around], deletes: [obstacle-around], does: [{builtin: avoid}]}
  first_links:
    excite:
      - [straight, avoid]
      - [avoid, straight]
    inhibit: []
arena:
  name: goal-open
  size: [1000, 1000]
  walls: []
  cylinders: []
  lights: []
  goal:
    at: [80, 920]
    radius: 50
