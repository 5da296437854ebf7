title: Syntax category
rows:
  site: code_token
label: category
