"""Greedy decoding with transformers' `generate`, searching for its best dtype and batch size.

Usage: peer_generate.py MODEL TRACES DEVICE. It takes the prompts from what Stepscope generated, and batches
them by length. Rounding changes some answers, so each batch runs to the longest of Stepscope's, and both
sides do the same work. Prints each way's timing, and how many answers have Stepscope's tokens, as JSON.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast


def main(name: str, traces: Path, device: str) -> None:
    with traces.open(encoding="utf-8") as file:
        ours = sorted((json.loads(line)["generation"] for line in file), key=lambda own: own["prompt_tokens"])
    tokenizer = PreTrainedTokenizerFast.from_pretrained(name, padding_side="left")

    def attempt(dtype: str, size: int) -> dict[str, Any]:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=getattr(torch, dtype)).to(device).eval()
        model.generation_config.eos_token_id = None
        with torch.inference_mode():
            # Its weights are only mapped until they are first used.
            model(torch.tensor([[0]], device=device))
        started, same = time.time(), 0
        for start in range(0, len(ours), size):
            part = ours[start : start + size]
            chats = [[{"role": "user", "content": own["user"]}] for own in part]
            batch = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, padding=True, return_tensors="pt"
            ).to(device)
            longest = max(own["completion_tokens"] for own in part)
            with torch.inference_mode():
                output = model.generate(**batch, do_sample=False, max_new_tokens=longest)
            for own, row in zip(part, output[:, batch.input_ids.shape[1] :].tolist(), strict=True):
                answer = own["ids"][own["prompt_tokens"] :]
                same += answer == row[: len(answer)]
        return {"dtype": dtype, "batch": size, "loop": time.time() - started, "same": same}

    ways = [attempt(dtype, len(ours)) for dtype in ("bfloat16", "float32")]
    best = min(ways, key=lambda way: way["loop"])
    # Smaller batches wait less for their longest answer. Halve the batch for as long as that helps.
    while best["batch"] > 1:
        ways.append(attempt(best["dtype"], best["batch"] // 2))
        if ways[-1]["loop"] >= best["loop"]:
            break
        best = ways[-1]
    print(json.dumps({"finished": time.time(), "ways": ways}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
