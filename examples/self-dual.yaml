# yaml-language-server: $schema=../dist/study.schema.json
# Self-Dual's answers, seen from inside. Do its two paths occupy different subspaces? From which layer and step can a
# probe tell that the final answer will be wrong? Put in your own model and problems.
title: Self-Dual's two paths in SmolLM2-135M-Instruct

# Synthetic problems, easy enough for a model this small to get some right.
data: arithmetic.jsonl

generate:
  method: self-dual
  # A small model needs examples, and a start, to write the three sections.
  prompt: self-dual-example.txt
  prefix: "Reasoning:\nStep 1:"
  stop: ["Problem:"]
  maxTokens: 120
  temperature: 0
evaluate: true

checkpoints:
  - name: instruct
    model: smollm2-135m-instruct

extract:
  sites: [sections, markers, code]
  layers: 0,5,10,15,20,25,30

analyze:
  # The six claims are about interleaved diagram code, which these answers do not have.
  only: [geometry, projections, probes]
  bundledProbes: false
  probes:
    - ../probes/self-dual/paths.yaml
    - ../probes/self-dual/correct-1-reasoning.yaml
    - ../probes/self-dual/correct-2-step.yaml
    - ../probes/self-dual/correct-3-program.yaml
    - ../probes/self-dual/correct-4-review.yaml
