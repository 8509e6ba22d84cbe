# The goal lies in a bowl that opens upwards.
size: [1000, 1000]
goal: {at: [500, 550]}
walls:
  - [[330, 750], [330, 400], [670, 400], [670, 750]]
