"""Self-Dual's reward in the shapes that TRL and verl call. Both only ask Stepscope's reward server.

Its address is read from STEPSCOPE_REWARD_URL. A failure never becomes a reward of 0.
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any

# The server is on this machine, and a proxy would be sent every response.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_PAUSE_SECONDS = 30


class RewardError(RuntimeError):
    pass


def _ask(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    url = os.environ.get("STEPSCOPE_REWARD_URL")
    if not url:
        raise RewardError(
            "STEPSCOPE_REWARD_URL is not set. Give it the address of Stepscope's reward server."
        )
    body = json.dumps({"items": items}).encode()
    try:
        with _OPENER.open(urllib.request.Request(url, body, {"Content-Type": "application/json"})) as reply:
            return json.load(reply)["rewards"]
    except urllib.error.HTTPError as error:
        raise RewardError(f"The reward server answered {error.code}: {error.read().decode()}") from None
    except (OSError, HTTPException) as error:
        raise RewardError(f"The reward server cannot be reached: {error}") from None


def trl_reward(
    completions: Sequence[str | Sequence[dict[str, str]]],
    question: Sequence[str],
    answer: Sequence[str],
    options: Sequence[Sequence[str]] | None = None,
    truncated: Sequence[bool] | None = None,
    **_: object,
) -> list[float]:
    """For GRPOTrainer's `reward_funcs`. The other arguments are columns of the dataset."""
    items = [
        {
            "question": question[index],
            "response": completion if isinstance(completion, str) else completion[-1]["content"],
            "answer": answer[index],
            "options": options[index] if options else None,
            "truncated": truncated[index] if truncated else None,
        }
        for index, completion in enumerate(completions)
    ]
    return [float(reward["reward"]) for reward in _ask(items)]


def compute_score(
    solution_str: str, ground_truth: str, extra_info: dict[str, Any], **_: object
) -> dict[str, float]:
    """For verl's `custom_reward_function`.

    It waits out a failure, since verl drops an answer whose reward raises and trains on the others. Only
    right answers reach the judge, so a judge that is down would leave just the wrong ones.
    """
    item = {
        "question": extra_info["question"],
        "response": solution_str,
        "answer": ground_truth,
        "options": list(extra_info["options"]) if extra_info.get("options") is not None else None,
    }
    while True:
        try:
            [reward] = _ask([item])
        except RewardError as error:
            print(f"{error} Asking again in {_PAUSE_SECONDS} s.", file=sys.stderr, flush=True)
            time.sleep(_PAUSE_SECONDS)
        else:
            return {
                "score": float(reward["reward"]),
                "acc": float(reward["correct"]),
                "two_paths": float(reward["two_paths"]),
            }
