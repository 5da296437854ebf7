# yaml-language-server: $schema=../dist/study.schema.json
# GeoMathCode's Table 5: which tells more of the symbols in a problem, the code of its diagram or the diagram itself?
title: Code against image in SmolVLM-256M-Instruct

# Synthetic traces, whose code is run to draw the diagrams.
data: samples.jsonl
execute: true

# Add a fine-tuned checkpoint to set the two side by side, as the paper does.
checkpoints:
  - name: smolvlm
    model: smolvlm-256m-instruct

extract:
  sites: [pooled]
  layers: 10,20,30
  # One view of each image, where the checkpoint's own setting makes up to seventeen.
  processor: { do_image_splitting: false }
