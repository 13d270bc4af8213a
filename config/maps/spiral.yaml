# One corridor that winds inwards and narrows.
size: [900, 900]
start: [105, 115]
goal: [450, 460, 630, 660]
walls:
  - [0, 240, 680, 270]
  - [650, 240, 680, 700]
  - [180, 670, 680, 700]
  - [180, 430, 210, 700]
