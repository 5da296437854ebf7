"""What the pinned TRL needs. Import it before any of TRL's trainers."""

from accelerate.data_loader import DataLoaderShard
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from trl import import_utils

# This TRL takes transformers 5's answer (False, None) for true, and would import every optional package.
for name, value in list(vars(import_utils).items()):
    if name.endswith("_available") and isinstance(value, tuple):
        setattr(import_utils, name, value[0])

from trl.trainer.utils import RepeatSampler  # noqa: E402


def _set_epoch(sampler: RepeatSampler, epoch: int) -> None:
    if sampler.shuffle:
        sampler.generator.manual_seed(sampler.seed + epoch)


# Without it, a run that is resumed in a later epoch would take the first epoch's order again.
RepeatSampler.set_epoch = _set_epoch


class EpochOrder(TrainerCallback):
    """Where several processes resume within an epoch, transformers' own `set_epoch` misses that sampler."""

    def on_epoch_begin(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        train_dataloader: DataLoaderShard,
        **_: object,
    ) -> None:
        train_dataloader.set_epoch(int(state.epoch))
