# In each trace, each token occurs equally often in both classes, so its identity cannot tell them apart.
title: The same tokens in prose or in code
rows:
  site: matched_token
label: label
controls: [position_matched]
