"""What the pinned TRL needs. Import it before any of TRL's trainers."""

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
