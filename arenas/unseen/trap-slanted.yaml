# A slanted wall that stands free.
size: [1000, 1000]
goal: {at: [100, 900]}
walls:
  - [[100, 400], [650, 850]]
