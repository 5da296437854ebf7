"""Self-Dual's reward in the shapes that TRL and verl call. Both only ask Stepscope's reward server.

Its address is read from STEPSCOPE_REWARD_URL. A failure never becomes a reward of 0.
Run as a script, this starts verl with the same arguments, and ends it if a reward cannot be had.
"""

import json
import os
import runpy
import signal
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any

# The server is on this machine, and a proxy would be sent every response.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# 20 minutes in all: after 30, torch's other processes give up on one that waits.
_PAUSE_SECONDS = 30
_PAUSES = 40
# How a worker on any node tells the process that started verl to stop.
_FAILURE = Path(__file__).resolve().with_suffix(".failed")


class RewardError(RuntimeError):
    pass


def _ask(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Waits while the judge or the server is down, and raises at once where waiting would not help."""
    url = os.environ.get("STEPSCOPE_REWARD_URL", "")
    if not url.startswith("http://"):
        raise RewardError("STEPSCOPE_REWARD_URL is not set to the address of Stepscope's reward server.")
    body = json.dumps({"items": items}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    for pauses_left in range(_PAUSES, -1, -1):
        try:
            with _OPENER.open(request) as reply:
                return json.load(reply)["rewards"]
        except urllib.error.HTTPError as error:
            fault = f"The reward server answered {error.code}: {error.read().decode()}"
            if error.code == 404:
                fault += " STEPSCOPE_REWARD_URL must end in this server's secret."
            if error.code != 503:
                raise RewardError(fault) from None
        except (OSError, HTTPException) as error:
            fault = f"The reward server cannot be reached: {error}."
        if pauses_left:
            print(f"{fault} Asking again in {_PAUSE_SECONDS} s.", file=sys.stderr, flush=True)
            time.sleep(_PAUSE_SECONDS)
    raise RewardError(f"{fault} It was asked {_PAUSES + 1} times.")


def trl_reward(
    completions: Sequence[str | Sequence[dict[str, str]]],
    question: Sequence[str],
    answer: Sequence[str],
    options: Sequence[Sequence[str]] | None = None,
    thinking: Sequence[bool] | None = None,
    **_: object,
) -> list[float]:
    """For GRPOTrainer's `reward_funcs`. The other arguments are columns of the dataset."""
    items = [
        {
            "question": question[index],
            "response": completion if isinstance(completion, str) else completion[-1]["content"],
            "answer": answer[index],
            "options": options[index] if options else None,
            "thinking": thinking[index] if thinking else None,
        }
        for index, completion in enumerate(completions)
    ]
    return [float(reward["reward"]) for reward in _ask(items)]


def compute_score(
    solution_str: str, ground_truth: str, extra_info: dict[str, Any], **_: object
) -> dict[str, float]:
    """For verl's `custom_reward_function`.

    It never raises, since verl would drop the answer and train on the others. Only right answers reach the
    judge, so its failures would leave just the wrong ones.
    """
    try:
        item = {
            "question": extra_info["question"],
            "response": solution_str,
            "answer": ground_truth,
            "options": list(extra_info["options"]) if extra_info.get("options") is not None else None,
            "thinking": bool(extra_info.get("thinking")),
        }
        [reward] = _ask([item])
    except Exception as error:
        try:
            print(f"{error!r}: this job cannot go on.", file=sys.stderr, flush=True)
            _FAILURE.write_text(f"{type(error).__name__}: {error}", "utf-8")
        finally:
            # Holds up the step until the job has ended.
            threading.Event().wait()
    return {
        "score": float(reward["reward"]),
        "acc": float(reward["correct"]),
        "two_paths": float(reward["two_paths"]),
    }


def _stop_at_failure() -> None:
    while not (_FAILURE.exists() and (fault := _FAILURE.read_text("utf-8", "replace"))):
        time.sleep(0.5)
    print(f"Stopping verl. {fault}", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    try:
        _ask([])
    except RewardError as error:
        sys.exit(str(error))
    _FAILURE.unlink(missing_ok=True)
    threading.Thread(target=_stop_at_failure, daemon=True).start()
    runpy.run_module("verl.trainer.main_ppo", run_name="__main__", alter_sys=True)
