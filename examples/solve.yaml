# yaml-language-server: $schema=../dist/study.schema.json
# From problems to a report: a model solves them, its code is run, its answers are graded, and its states are analysed.
# A model this small gets nearly every answer wrong. Put in your own.
title: SmolLM2-135M on the tuned model's own solutions

# Only the synthetic problems are used; the model writes the responses.
data: samples.jsonl

generate:
  # A small model needs an example, and a start, to write the markers.
  prompt: worked-example.txt
  prefix: "Step 1:"
  stop: ["Problem:"]
  maxTokens: 160
execute: true
evaluate: true

checkpoints:
  - name: base
    model: smollm2-135m
    # The very tokens that the tuned model wrote, prompt included.
    tracesOf: instruct
  - name: instruct
    model: smollm2-135m-instruct

extract:
  layers: 0,5,10,15,20,25,30

analyze:
  labels: [topic, correct]
