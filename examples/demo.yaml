# yaml-language-server: $schema=../dist/study.schema.json
# The study that `stepscope demo` runs. Copy it to start your own; docs/studies.md lists the keys.
title: SmolLM2-135M before and after instruction tuning

# Synthetic: written by `stepscope samples`, not by a model.
data: samples.jsonl

extract:
  # The base model borrows the tuned one's chat template, so that both read the same tokens.
  template: smollm2-135m-instruct
  matchedTokens: 600

checkpoints:
  - name: base
    model: smollm2-135m
  - name: instruct
    model: smollm2-135m-instruct

analyze:
  labels: [topic]
