"""Greedy decoding with transformers' `generate`, in each dtype and at each batch size that is worth trying.

Usage: peer_generate.py MODEL TRACES DEVICE. It takes the prompts from what Stepscope generated, and
batches them by length. Prints each way's timing, and how many answers have Stepscope's tokens, as JSON.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast


def main(name: str, traces: Path, device: str) -> None:
    with traces.open(encoding="utf-8") as file:
        ours = sorted((json.loads(line)["generation"] for line in file), key=lambda own: own["prompt_tokens"])
    tokenizer = PreTrainedTokenizerFast.from_pretrained(name, padding_side="left")

    ways = []
    for dtype, sizes in (("bfloat16", {len(ours), max(len(ours) // 2, 1)}), ("float32", {len(ours)})):
        model = AutoModelForCausalLM.from_pretrained(name, dtype=getattr(torch, dtype)).to(device).eval()
        ends = set(torch.tensor(model.generation_config.eos_token_id).flatten().tolist())
        with torch.inference_mode():
            # Its weights are only mapped until they are first used.
            model(torch.tensor([[0]], device=device))
        for size in sizes:
            started, theirs = time.time(), []
            for start in range(0, len(ours), size):
                chats = [[{"role": "user", "content": own["user"]}] for own in ours[start : start + size]]
                batch = tokenizer.apply_chat_template(
                    chats, add_generation_prompt=True, padding=True, return_tensors="pt"
                ).to(device)
                with torch.inference_mode():
                    output = model.generate(**batch, do_sample=False, max_new_tokens=ours[0]["max_tokens"])
                theirs += [
                    [token for token in row if token not in ends]
                    for row in output[:, batch.input_ids.shape[1] :].tolist()
                ]
            loop = time.time() - started
            same = sum(
                own["ids"][own["prompt_tokens"] :] == row for own, row in zip(ours, theirs, strict=True)
            )
            ways.append(
                {"dtype": dtype, "batch": size, "loop": loop, "same": same, "tokens": sum(map(len, theirs))}
            )
        del model
    print(json.dumps({"finished": time.time(), "ways": ways}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
