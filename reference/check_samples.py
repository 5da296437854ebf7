"""Run the code of every trace in a JSON Lines file, and fail if a block fails or a trace draws nothing.

    python reference/check_samples.py samples.jsonl

The code runs in this process, with no sandbox: give it only traces that you trust.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def has_drawing(figure: Figure) -> bool:
    """Empty axes, titles and labels alone are not a diagram."""
    return any(axes.lines or axes.patches or axes.collections or axes.images for axes in figure.axes)


def find_fault(response: str) -> str | None:
    """Run the blocks in order in one namespace, and say what went wrong first."""
    plt.close("all")
    namespace: dict[str, object] = {}
    for number, code in enumerate(BLOCK.findall(response), start=1):
        try:
            exec(code, namespace)
        except (Exception, SystemExit) as error:
            return f"block {number} failed: {error!r}"

    figures = [plt.figure(number) for number in plt.get_fignums()]
    if not any(has_drawing(figure) for figure in figures):
        return "draws nothing"
    try:
        # Some bad arguments are noticed only on rendering.
        for figure in figures:
            figure.canvas.draw()
    except Exception as error:
        return f"cannot be rendered: {error!r}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="JSON Lines, with a response in each record")
    path = parser.parse_args().path
    try:
        with path.open(encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {path}: {error}")
    if not records:
        parser.error(f"{path} holds no records")

    plt.switch_backend("Agg")
    failures = 0
    for row, record in enumerate(records, start=1):
        if fault := find_fault(record.get("response", "")):
            failures += 1
            print(f"{record.get('id', row)}: {fault}", file=sys.stderr)
    print(f"{len(records) - failures} of {len(records)} traces run and draw.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
