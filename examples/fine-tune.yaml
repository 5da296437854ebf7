# yaml-language-server: $schema=../dist/study.schema.json
# The whole loop on a CPU: a base model is fine-tuned, solves problems that it has not seen, and is compared with
# its earlier selves. docs/training.md has the results.
title: SmolLM2-135M before and after LoRA+ on synthetic traces

# The held-out problems. Only their questions and answers are used.
data: samples.jsonl

train:
  recipe: geomathcode-lora
  # Written by `stepscope samples --count 256 --seed 1`.
  data: training.jsonl
  # The recipe's batch of 64 would make only four steps of these.
  batchSize: 2
  epochs: 1
  learningRate: 0.0003
  # A model this small needs no memory saved, and is faster without.
  set: { disable_gradient_checkpointing: true }

# The problem alone: no instruction, example or first word.
generate: { prompt: problem-alone.txt, maxTokens: 512 }
execute: true
evaluate: true

checkpoints:
  - name: base
    model: smollm2-135m
    # Its own answers are only graded. Few have markers to take states at, so it reads the tuned model's.
    generate: { maxTokens: 128 }
    tracesOf: sft
  - name: sft
    model: smollm2-135m
    train: true

extract:
  layers: 0,5,10,15,20,25,30
  matchedTokens: 600
