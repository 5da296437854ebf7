# Copy a file from this folder, edit it, and pass it to `stepscope analyze --probe`. docs/methods.md lists the keys.
title: Reasoning step or code step
rows:
  site: [step, step_code]
label: site
