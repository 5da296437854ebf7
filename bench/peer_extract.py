"""Extraction with transformers: as it is usually written, then tuned, then tuned in bfloat16.

Usage: peer_extract.py MODEL RECORDS EXPORT DEVICE. It is handed the positions from Stepscope's export, so it
pays nothing for finding them. Prints its timings, and how far Stepscope's results are from its own, as JSON.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def main(name: str, records: Path, export: Path, device: str) -> None:
    positions: dict[str, list[int]] = defaultdict(list)
    for row in read_lines(export / "rows.jsonl"):
        positions[row["trace"]].append(row["token"])
    tokenizer = PreTrainedTokenizerFast.from_pretrained(name)

    def states_of(model: torch.nn.Module, tuned: bool) -> tuple[np.ndarray, list[list[int]], float]:
        """The tuned script skips the head, the cache and all after the last wanted token."""
        started = time.time()
        ids, kept = [], []
        for record in read_lines(records):
            messages = [{"role": "user", "content": record["question"]}]
            prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
            ids.append(tokenizer(prompt + record["response"], add_special_tokens=False).input_ids)
            wanted, tokens = positions[record["id"]], torch.tensor([ids[-1]], device=device)
            with torch.inference_mode():
                if tuned:
                    output = model.model(
                        tokens[:, : max(wanted) + 1], output_hidden_states=True, use_cache=False
                    )
                else:
                    output = model(tokens, output_hidden_states=True)
            kept.append(
                torch.stack([layer[0, wanted] for layer in output.hidden_states], dim=1).float().cpu().numpy()
            )
        states = np.concatenate(kept)
        np.save(export / "peer.npy", states)
        return states, ids, time.time() - started

    def load(dtype: torch.dtype) -> torch.nn.Module:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device).eval()
        with torch.inference_mode():
            # Its weights are only mapped, and a GPU's libraries loaded, when they are first used.
            model.model(torch.tensor([[0]], device=device))
        return model

    model = load(torch.float32)
    runs = {"usual": states_of(model, tuned=False)}
    finished = time.time()
    runs["tuned"] = states_of(model, tuned=True)
    del model
    runs["bf16"] = states_of(load(torch.bfloat16), tuned=True)

    ours, ids = np.load(export / "states.npy"), runs["usual"][1]
    scripts = {}
    for script, (theirs, _, loop) in runs.items():
        errors = np.linalg.norm(ours - theirs, axis=-1) / np.linalg.norm(theirs, axis=-1)
        scripts[script] = {"loop": loop, "mean": float(errors.mean()), "worst": float(errors.max())}
    same = ids == [trace["ids"] for trace in read_lines(export / "tokens.jsonl")]
    print(
        json.dumps({"finished": finished, "tokens": sum(map(len, ids)), "sameIds": same, "scripts": scripts})
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
