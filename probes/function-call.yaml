title: Which function is called
rows:
  site: code_token
  category: function_call
label: label
