# Walls with an end every few steps, so that no wall follower gets far without going round one.
size: [600, 400]
walls:
  - [[150, 0], [150, 120]]
  - [[450, 0], [450, 120]]
  - [[300, 400], [300, 260]]
  - [[0, 260], [100, 260]]
  - [[600, 260], [500, 260]]
