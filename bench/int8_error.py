"""How far 8-bit products would move a real model's states, beside bfloat16 and float16. Simulated in float32.

Usage: int8_error.py. Prints the mean and worst relative error over the tokens and layers of two traces.
"""

import json
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M"
Rounding = Callable[[torch.Tensor], torch.Tensor]


def int8(x: torch.Tensor, group: int | None = None) -> torch.Tensor:
    """With a scale for each row, or for each `group` values of it."""
    groups = x.unflatten(-1, (-1, group or x.shape[-1]))
    scale = groups.abs().amax(-1, keepdim=True).clamp_min(1e-30) / 127
    return ((groups / scale).round() * scale).flatten(-2)


def without_outliers(x: torch.Tensor) -> torch.Tensor:
    """The 32 largest channels stay in float32."""
    exact = torch.zeros_like(x, dtype=torch.bool)
    exact[..., x.abs().flatten(0, -2).amax(0).topk(32).indices] = True
    return torch.where(exact, x, int8(x * ~exact))


SCHEMES: dict[str, tuple[Rounding, bool]] = {
    "float16 inputs and weights": (lambda x: x.half().float(), False),
    "int8, a scale for each token": (int8, False),
    "int8, outliers split off": (without_outliers, False),
    "int8, rotated": (int8, True),
    "int8, a scale for each 32 values": (lambda x: int8(x, 32), False),
    "int8, rotated, a scale for each 32 values": (lambda x: int8(x, 32), True),
}


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    lines = (Path(__file__).parent.parent / "examples/samples.jsonl").read_text("utf-8").splitlines()
    texts = [f"{record['question']}\n\n{record['response']}" for record in map(json.loads, lines[:2])]
    traces = [tokenizer(text, return_tensors="pt").input_ids[:, :300] for text in texts]

    def states(model: torch.nn.Module) -> torch.Tensor:
        layers = [torch.cat(model(ids, output_hidden_states=True).hidden_states[1:]) for ids in traces]
        return torch.cat(layers, dim=1).float()

    model = AutoModel.from_pretrained(MODEL, dtype=torch.float32)
    exact = states(model)

    def report(name: str, rounded: torch.nn.Module) -> None:
        errors = (states(rounded) - exact).norm(dim=-1) / exact.norm(dim=-1)
        print(f"| {name} | {errors.mean():.4f} | {errors.max():.3f} |")

    report("transformers in bfloat16", AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16))
    linears = [module for module in model.modules() if isinstance(module, torch.nn.Linear)]
    rotations = {
        width: torch.linalg.qr(torch.randn(width, width)).Q
        for width in sorted({each.in_features for each in linears})
    }
    for name, (rounding, rotated) in SCHEMES.items():

        def rounded(x: torch.Tensor, rounding: Rounding = rounding, rotated: bool = rotated) -> torch.Tensor:
            return rounding(x @ rotations[x.shape[-1]] if rotated else x)

        for linear in linears:
            weight = rounded(linear.weight)
            linear.forward = lambda x, weight=weight, rounded=rounded: rounded(x) @ weight.T
        report(name, model)


if __name__ == "__main__":
    main()
