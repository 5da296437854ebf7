"""The tie to the Stepscope process that started this one. Import it first: loading torch takes seconds."""

import json
import os
import signal
import threading


def tell(**event: object) -> None:
    """Sends an event to Stepscope. All other output goes to trainer.log."""
    os.write(1, f"\nstepscope: {json.dumps(event)}\n".encode())


def _die_with_parent() -> None:
    # Nothing is written to this pipe, which closes however Stepscope ends. torchrun's workers inherit it.
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


threading.Thread(target=_die_with_parent, daemon=True).start()
