# The pocket, turned round.
size: [1000, 1000]
goal: {at: [900, 100]}
walls:
  - [[700, 750], [700, 300], [250, 300]]
