# Two long walls in a zigzag.
size: [1000, 1000]
goal: {at: [80, 920]}
walls:
  - [[0, 700], [650, 700]]
  - [[1000, 350], [350, 350]]
