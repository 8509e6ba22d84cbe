# Slanted walls, two of them standing free.
size: [1000, 1000]
walls:
  - [[200, 200], [500, 350], [800, 200]]
  - [[200, 800], [450, 600]]
  - [[650, 1000], [850, 550]]
