"""What both trainers share: the run's files, and a callback that reports steps and publishes checkpoints."""

from parent import tell  # isort: skip

import json
import math
import shutil
import sys
from pathlib import Path
from typing import Any, NoReturn

import torch.distributed
import yaml
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

FOLDER = Path(sys.argv[1])
JOB: dict[str, Any] = json.loads((FOLDER / "training.json").read_text("utf-8"))
# YAML 1.1, which PyYAML reads, is what Stepscope writes here.
CONFIG: dict[str, Any] = yaml.safe_load((FOLDER / JOB["config"]).read_text("utf-8"))
START = FOLDER / "start"


def read_examples() -> list[dict[str, Any]]:
    with (FOLDER / "examples.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def fail(message: str) -> NoReturn:
    tell(error=message)
    raise SystemExit(1)


class Reporter(TrainerCallback):
    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        if batch != JOB["sequences_per_step"]:
            fail(f"The trainer would take {batch} sequences a step, not {JOB['sequences_per_step']}.")

    def on_log(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        logs: dict[str, float],
        **_: object,
    ) -> None:
        if "loss" not in logs:
            return
        if not all(math.isfinite(logs.get(key, 0)) for key in ("loss", "grad_norm")):
            fail(
                f"The loss or its gradient is not finite at step {state.global_step}. Lower --learning-rate."
            )
        if state.is_world_process_zero:
            tell(step=state.global_step)

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        if torch.distributed.is_initialized():
            torch.distributed.barrier()
        if state.is_world_process_zero:
            publish(Path(args.output_dir) / f"checkpoint-{state.global_step}")


def publish(saved: Path) -> None:
    """Moves a whole checkpoint into the run's folder, so that a kill leaves no partial one there."""
    # transformers rebuilds some tokenizers as it loads them, and LLaMA-Factory adds its own chat template.
    for name in JOB["companions"]:
        (saved / name).unlink(missing_ok=True)
        if (START / name).exists():
            shutil.copyfile(START / name, saved / name)
    adapter = saved / "adapter_config.json"
    if adapter.exists():
        adapter.write_text(
            json.dumps(json.loads(adapter.read_text("utf-8")) | JOB["base"], indent=2), "utf-8"
        )
    (saved / "training.json").write_text(json.dumps(JOB, indent=2), "utf-8")
    saved.rename(FOLDER / saved.name)
