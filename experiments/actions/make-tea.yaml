# A first lesson: three actions, and a goal that only the last of them reaches.
# Watch activation flow backwards from the goal until the first action fires.
parameters: {pi: 20, theta: 45, phi: 20, gamma: 70, delta: 50}
state: [kettle-empty]
goals: [tea-made]
actions:
  - name: fill-kettle
    needs: [kettle-empty]
    adds: [kettle-full]
    deletes: [kettle-empty]
  - name: boil-water
    needs: [kettle-full]
    adds: [water-hot]
  - name: brew-tea
    needs: [water-hot]
    adds: [tea-made]
    deletes: [water-hot]
