title: Syntax category
rows:
  site: code_token
label: category
controls: [unseen_tokens]
