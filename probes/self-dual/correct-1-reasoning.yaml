# The model has read only the problem here, so this is how far the problem alone foretells the outcome.
title: Right or wrong in the end, as the reasoning opens
rows:
  site: nl_path
label: correct
