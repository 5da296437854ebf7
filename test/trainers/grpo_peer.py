"""grpo_peer.py FOLDER: holds a run's trainer against GRPO's formula, runs it with no server, and resumes."""

import json
import os
import sys
from pathlib import Path

import torch
from accelerate.data_loader import prepare_data_loader, skip_first_batches
from datasets import Dataset
from transformers import TrainerState

sys.path.insert(0, str(Path(__file__).parents[2] / "python/trainers"))

from grpo import CONFIG, EpochOrder, Reporter, RewardError, build_trainer
from trl_fixes import RepeatSampler

CONFIG["output_dir"] = str(Path(sys.argv[1]) / "peer")
trainer = build_trainer()
served, trainer.reward_funcs = trainer.reward_funcs, [lambda completions, **_: rewards]
rewards = [0.9, 0.0, 0.0, 0.5, 0.0, 0.2]
trainer.model.train()
batch = trainer._generate_and_score_completions([trainer.train_dataset[0]] * len(rewards))

# With unequal lengths and a policy that has since moved, the loss's variants differ and clipping acts.
torch.manual_seed(0)
lengths = [min(3 * (index + 1), int(mask.sum())) for index, mask in enumerate(batch["completion_mask"])]
for mask, length in zip(batch["completion_mask"], lengths, strict=True):
    mask[length:] = 0
reference = batch["ref_per_token_logps"]
batch["old_per_token_logps"] = reference + 0.4 * torch.randn_like(reference)
batch["ref_per_token_logps"] = reference + torch.randn_like(reference)

scores = torch.tensor(rewards)
advantages = (scores - scores.mean()) / (scores.std() + 1e-4)
objectives = []
for index, length in enumerate(lengths):
    prompt, answer = batch["prompt_ids"][index], batch["completion_ids"][index, :length]
    logits = trainer.model(torch.cat([prompt, answer])[None]).logits[0, len(prompt) - 1 : -1]
    own = logits.log_softmax(-1).gather(1, answer[:, None])[:, 0]
    ratio = (own - batch["old_per_token_logps"][index, :length]).exp()
    gap = batch["ref_per_token_logps"][index, :length] - own
    gain = torch.min(ratio * advantages[index], ratio.clamp(0.8, 1.2) * advantages[index])
    objectives.append((gain - 0.001 * (gap.exp() - gap - 1)).mean())

trainer.current_gradient_accumulation_steps = 1
result = {
    "formula": -torch.stack(objectives).mean().item(),
    "loss": trainer.compute_loss(trainer.model, batch).item(),
    "types": sorted({str(weight.dtype) for weight in trainer.model.parameters()}),
}
sampling, _ = trainer.model._prepare_generation_config(trainer.generation_config)
result["sampling"] = [sampling.temperature, sampling.top_k, sampling.top_p, sampling.repetition_penalty]

trainer.reward_funcs = served
trainer.loss_type = "dapo"
result["dapo"] = trainer.compute_loss(trainer.model, batch | {"num_items_in_batch": sum(lengths)}).item()
os.environ.pop("STEPSCOPE_REWARD_URL", None)
try:
    trainer.train()
except RewardError as error:
    result["failure"] = [str(error), trainer.state.global_step]


def questions_seen(resume: str | None) -> list[str]:
    """In each of three epochs of four steps."""
    CONFIG.update(max_steps=12, save_steps=6, max_completion_length=1, beta=0)
    trainer, seen = build_trainer(), []
    trainer.remove_callback(Reporter)
    trainer.train_dataset = Dataset.from_list([{"prompt": "?", "question": name} for name in "abcd"])
    trainer.reward_funcs = [lambda question, **_: seen.append(question[0]) or [0.0] * len(question)]
    trainer.train(resume_from_checkpoint=resume)
    return seen


def share_of_two_processes(skipped: int) -> list[int]:
    """The second epoch, with the calls in the order of transformers' Trainer."""
    data = torch.utils.data.DataLoader(range(20), sampler=RepeatSampler(range(20), 1, seed=0))
    loader = prepare_data_loader(data, num_processes=2, process_index=0)
    EpochOrder().on_epoch_begin(None, TrainerState(epoch=1 + skipped / 10), None, train_dataloader=loader)
    loader = skip_first_batches(loader, skipped) if skipped else loader
    loader.set_epoch(1)
    return [int(batch) for batch in loader]


result["whole"] = questions_seen(None)
result["resumed"] = questions_seen(f"{CONFIG['output_dir']}/checkpoint-6")
result["shares"] = [share_of_two_processes(0)[3:], share_of_two_processes(3)]
print(json.dumps(result))
