# A wall from the top that screens the goal.
size: [1000, 1000]
goal: {at: [80, 500]}
walls:
  - [[400, 1000], [400, 250]]
