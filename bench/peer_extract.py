"""Extraction as it is usually written with transformers, in float32.

Usage: peer_extract.py MODEL RECORDS EXPORT. It is handed the positions from Stepscope's export, so it pays
nothing for finding them. Prints its timings, and how far Stepscope's results are from its own, as JSON.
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


def main(name: str, records: Path, export: Path) -> None:
    positions: dict[str, list[int]] = defaultdict(list)
    for row in read_lines(export / "rows.jsonl"):
        positions[row["trace"]].append(row["token"])
    tokenizer = PreTrainedTokenizerFast.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()

    loaded = time.time()
    ids, kept = [], []
    for record in read_lines(records):
        messages = [{"role": "user", "content": record["question"]}]
        prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        ids.append(tokenizer(prompt + record["response"], add_special_tokens=False).input_ids)
        with torch.inference_mode():
            states = model(torch.tensor([ids[-1]]), output_hidden_states=True).hidden_states
        kept.append(torch.stack([layer[0, positions[record["id"]]] for layer in states], dim=1).numpy())
    theirs = np.concatenate(kept)
    np.save(export / "peer.npy", theirs)
    finished = time.time()

    ours = np.load(export / "states.npy")
    errors = np.linalg.norm(ours - theirs, axis=-1) / np.linalg.norm(theirs, axis=-1)
    result = {
        "finished": finished,
        "loop": finished - loaded,
        "tokens": sum(map(len, ids)),
        "sameIds": ids == [trace["ids"] for trace in read_lines(export / "tokens.jsonl")],
        "error": float(errors.max()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
