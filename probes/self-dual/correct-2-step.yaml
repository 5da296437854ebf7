title: Right or wrong in the end, at the reasoning's second step
rows:
  site: step
  step: 2
label: correct
