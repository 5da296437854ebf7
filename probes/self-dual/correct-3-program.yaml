title: Right or wrong in the end, as the program opens
rows:
  site: pl_path
label: correct
