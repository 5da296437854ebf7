"""Regenerates test/fixtures/adapters: random LoRA adapters of the small checkpoints, and what PEFT computes.

Run states.py and vision.py first.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import states
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from states import FIXTURES
from transformers import AutoProcessor, PreTrainedModel, PreTrainedTokenizerFast

import vision

ALL = {"target_modules": "all-linear"}
# llama and gpt2 tie their heads, and llama3 has biases.
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "lora": ("checkpoints/qwen3", ALL),
    "rslora": ("checkpoints/qwen3", ALL | {"use_rslora": True}),
    "dora": ("checkpoints/llama3", ALL | {"use_dora": True}),
    "patterns": (
        "checkpoints/qwen3",
        ALL
        | {
            "rank_pattern": {"layers.1.self_attn.q_proj": 2, "q_proj": 6, r"^model\.layers\.0\.mlp\..*": 3},
            "alpha_pattern": {"(k|q)_proj": 3, "2.mlp.up_proj": 20},
        },
    ),
    "saved-modules": (
        "checkpoints/llama",
        ALL | {"modules_to_save": ["embed_tokens", "lm_head", "input_layernorm"]},
    ),
    "saved-embedding": ("checkpoints/llama", ALL | {"modules_to_save": ["embed_tokens"]}),
    "embedding": ("checkpoints/llama", {"target_modules": ["embed_tokens", "lm_head", "v_proj"]}),
    "biases": ("checkpoints/llama3", {"target_modules": ["q_proj", "down_proj"], "bias": "all"}),
    "transposed": ("checkpoints/gpt2", ALL | {"fan_in_fan_out": True}),
    "transposed-dora": ("checkpoints/gpt2", ALL | {"fan_in_fan_out": True, "use_dora": True}),
    "delta-net": ("checkpoints/qwen3_5-text", ALL),
    # The tower too, with its convolution.
    "qwen3_vl": (
        "vision/qwen3_vl",
        {"target_modules": r".*(proj|qkv|fc\d)", "modules_to_save": ["pos_embed"]},
    ),
    "llava_next": ("vision/llava_next", ALL),
}


def load(base: str) -> PreTrainedModel:
    return (vision if base.startswith("vision") else states).load(FIXTURES / base)


def save_adapter(folder: Path, base: str, options: dict[str, Any]) -> None:
    torch.manual_seed(0)
    model = get_peft_model(load(base), LoraConfig(r=4, lora_alpha=6, task_type="CAUSAL_LM", **options))
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter.add_(0.15 * torch.randn_like(parameter))
    model.to(torch.bfloat16).save_pretrained(folder)
    (folder / "README.md").unlink()
    path = folder / "adapter_config.json"
    config = json.loads(path.read_text()) | {"base_model_name_or_path": f"test/fixtures/{base}"}
    if isinstance(config["target_modules"], list):
        config["target_modules"].sort()
    path.write_text(json.dumps(config, indent=2))


def main() -> None:
    shutil.rmtree(FIXTURES / "adapters", ignore_errors=True)
    for name, (base, options) in CASES.items():
        folder = FIXTURES / "adapters" / name
        save_adapter(folder, base, options)
        model = PeftModel.from_pretrained(load(base), folder).eval()
        tokenizer = PreTrainedTokenizerFast.from_pretrained(FIXTURES / base)
        if base.startswith("vision"):
            processor = AutoProcessor.from_pretrained(FIXTURES / base)
            processor.tokenizer = tokenizer
            vision.save_states(
                model, processor, vision.CASES[name].alone, folder / "expected.safetensors", kept=6
            )
        else:
            states.save_states(model, tokenizer, folder / "expected.safetensors", kept=6)


if __name__ == "__main__":
    main()
