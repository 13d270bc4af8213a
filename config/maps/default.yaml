# Three walls that force an S through the field. y grows upwards.
size: [1000, 1000]  # width, height
cell: 10
start: [105, 105]
goal: [0, 800, 150, 1000]  # x0, y0, x1, y1
walls:
  - [0, 200, 800, 260]
  - [200, 460, 1000, 530]
  - [0, 730, 800, 800]
