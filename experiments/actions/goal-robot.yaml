# The goal robot of the second paper: three ways to move, and one to avoid an obstacle.
parameters: {pi: 20, theta: 45, phi: 20, gamma: 70, delta: 50}
goals: [at-goal]

# Each of these is one symbol of a classifier's condition.
propositions:
  - {name: obstacle-around, reads: distance, above: 900}      # the six front sensors, 0 to 1023
  - {name: nothing-around, reads: distance, at_most: 900}
  - {name: goal-ahead, reads: bearing-error, at_most: 35}     # degrees
  - {name: goal-behind, reads: bearing-error, above: 145}
  - {name: goal-right, reads: bearing, at_most: -35}
  - {name: goal-left, reads: bearing, above: 35}

actions:
  - name: straight
    needs: [nothing-around]
    adds: [at-goal]
    does:
      - {wheels: [1, 1], steps: 4, until: [obstacle-around]}
    correct_when: [nothing-around, goal-ahead]                # the teacher's opinion
  - name: left
    needs: [nothing-around]
    adds: [at-goal]
    does:
      - {wheels: [-1, 1], steps: 4}                           # 43 degrees on the spot
      - {wheels: [1, 1], steps: 4, until: [obstacle-around]}
    correct_when: [nothing-around, goal-left]
  - name: right
    needs: [nothing-around]
    adds: [at-goal]
    does:
      - {wheels: [1, -1], steps: 4}
      - {wheels: [1, 1], steps: 4, until: [obstacle-around]}
    correct_when: [nothing-around, goal-right]
  - name: avoid
    needs: [obstacle-around]
    adds: [nothing-around]
    deletes: [obstacle-around]
    does:
      - {builtin: avoid}

# Nothing links to the turns, so the untrained robot ignores its goal.
first_links:
  excite: [[straight, avoid], [avoid, straight]]
