"""merge.py BASE ADAPTER OUT: writes a model with its LoRA adapter folded in."""

import parent  # noqa: F401  # isort: skip

import sys

import torch
import transformers
from peft import PeftModel

base, adapter, out = sys.argv[1:]
architecture = getattr(transformers, transformers.AutoConfig.from_pretrained(base).architectures[0])
# In bfloat16, much of a small update would be rounded away.
model = architecture.from_pretrained(base, dtype=torch.float32)
PeftModel.from_pretrained(model, adapter).merge_and_unload().save_pretrained(out)
