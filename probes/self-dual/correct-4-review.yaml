title: Right or wrong in the end, as the review opens
rows:
  site: refinement
label: correct
