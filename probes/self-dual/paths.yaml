# With the sections among the sites, matched tokens pair the path in words with the program: the same token in the same
# trace. The headings would not do, since their own tokens differ.
title: The same tokens in the path in words or in the program
rows:
  site: matched_token
label: label
controls: [position_matched]
