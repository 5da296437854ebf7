# Short names that --model, --template and study files accept. `model` is a Hugging Face id, with an optional @revision.

smollm2-135m:
  model: HuggingFaceTB/SmolLM2-135M
smollm2-135m-instruct:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
gpt2:
  model: openai-community/gpt2
distilgpt2:
  model: distilbert/distilgpt2
