title: First reasoning step or a later one
rows:
  site: step
label: step
classes:
  first: 1
otherwise: later
controls: [position_matched]
