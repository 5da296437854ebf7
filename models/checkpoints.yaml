# Short names that --model, --template and study files accept. `model` is a Hugging Face id, with an optional @revision.
# `memory` is what the weights take in float32, at four bytes for each published parameter. Allow more for activations.

# Small enough for a laptop.
smollm2-135m: { model: HuggingFaceTB/SmolLM2-135M, memory: 0.6 GB }
smollm2-135m-instruct: { model: HuggingFaceTB/SmolLM2-135M-Instruct, memory: 0.6 GB }
smolvlm-256m-instruct: { model: HuggingFaceTB/SmolVLM-256M-Instruct, memory: 1.1 GB }
gpt2: { model: openai-community/gpt2, memory: 0.5 GB }
distilgpt2: { model: distilbert/distilgpt2, memory: 0.4 GB }

# GeoMathCode's models before fine-tuning. The paper names families and sizes; these ids are our reading.
qwen3-vl-8b-instruct: { model: Qwen/Qwen3-VL-8B-Instruct, memory: 36 GB }
qwen3-vl-8b-thinking: { model: Qwen/Qwen3-VL-8B-Thinking, memory: 36 GB }
qwen3.5-4b: { model: Qwen/Qwen3.5-4B, memory: 19 GB }
qwen3.5-9b: { model: Qwen/Qwen3.5-9B, memory: 38 GB }
internvl3.5-8b: { model: OpenGVLab/InternVL3_5-8B-HF, memory: 35 GB }
llava-next-8b: { model: llava-hf/llama3-llava-next-8b-hf, memory: 34 GB }

# Self-Dual's. Its DeepSeek-V3 is reached through an endpoint. Gemma needs HF_TOKEN and its licence accepted.
qwen2.5-7b: { model: Qwen/Qwen2.5-7B, memory: 31 GB }
qwen2.5-7b-instruct: { model: Qwen/Qwen2.5-7B-Instruct, memory: 31 GB }
qwen2.5-math-7b: { model: Qwen/Qwen2.5-Math-7B, memory: 31 GB }
qwen2.5-math-7b-instruct: { model: Qwen/Qwen2.5-Math-7B-Instruct, memory: 31 GB }
qwen3-32b: { model: Qwen/Qwen3-32B, memory: 132 GB }
gemma-3-4b-it: { model: google/gemma-3-4b-it, memory: 16 GB }
gemma-3-12b-it: { model: google/gemma-3-12b-it, memory: 48 GB }
gemma-3-27b-it: { model: google/gemma-3-27b-it, memory: 109 GB }
