# A cup that opens away from the goal.
size: [1000, 1000]
goal: {at: [500, 900]}
walls:
  - [[250, 400], [250, 650], [750, 650], [750, 400]]
