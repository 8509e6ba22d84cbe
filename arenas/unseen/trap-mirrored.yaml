# The long wall, from the other side.
size: [1000, 1000]
goal: {at: [920, 920]}
walls:
  - [[1000, 600], [400, 600]]
