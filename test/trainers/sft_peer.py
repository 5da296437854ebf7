"""sft_peer.py FOLDER...: prints what transformers and PEFT alone make of each finished LoRA run."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel
from PIL import Image


def load(checkpoint: Path, adapted: bool) -> torch.nn.Module:
    base = json.loads((checkpoint / "adapter_config.json").read_text())["base_model_name_or_path"]
    architecture = getattr(transformers, transformers.AutoConfig.from_pretrained(base).architectures[0])
    model = architecture.from_pretrained(base, dtype=torch.float32)
    return (PeftModel.from_pretrained(model, checkpoint) if adapted else model).eval()


def inputs_of(folder: Path, example: dict[str, Any]) -> dict[str, torch.Tensor]:
    ids = torch.tensor([example["prompt_ids"] + example["response_ids"]])
    if not example["images"]:
        return {"input_ids": ids}
    processor = transformers.AutoProcessor.from_pretrained(folder / "final")
    images = [Image.open(folder / image) for image in example["images"]]
    inputs = dict(processor(text=[processor.image_token * len(images)], images=images, return_tensors="pt"))
    inputs |= {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if "mm_token_type_ids" in inputs:
        inputs["mm_token_type_ids"] = (ids == processor.image_token_id).long()
    return inputs


def loss_of(model: torch.nn.Module, folder: Path, examples: list[dict[str, Any]]) -> float:
    """The mean over every response token, and no prompt token."""
    losses = []
    for example in examples:
        logits = model(**inputs_of(folder, example)).logits[0, len(example["prompt_ids"]) - 1 : -1]
        targets = torch.tensor(example["response_ids"])
        losses.append(torch.nn.functional.cross_entropy(logits, targets, reduction="none"))
    return torch.cat(losses).mean().item()


@torch.no_grad()
def describe(folder: Path) -> dict[str, Any]:
    examples = [json.loads(line) for line in (folder / "examples.jsonl").read_text().splitlines()]
    final = folder / "final"
    losses = {"0": loss_of(load(final, adapted=False), folder, examples)}
    for checkpoint in folder.glob("checkpoint-*"):
        losses[checkpoint.name.split("-")[1]] = loss_of(load(checkpoint, adapted=True), folder, examples)
    optimiser = torch.load(final / "optimizer.pt")
    states = load(final, adapted=True)(**inputs_of(folder, examples[0]), output_hidden_states=True)
    return {
        "losses": losses,
        "rates": sorted({group["initial_lr"] for group in optimiser["param_groups"] if group["params"]}),
        "optimiser_steps": sorted({int(state["step"]) for state in optimiser["state"].values()}),
        "states": [layer[0].tolist() for layer in states.hidden_states],
    }


print(json.dumps([describe(Path(folder)) for folder in sys.argv[1:]]))
