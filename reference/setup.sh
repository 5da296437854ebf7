#!/usr/bin/env bash
# Makes .venv, the Python environment of the reference scripts and the benchmark's peers. Stepscope itself needs none.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/python -m pip install --quiet --requirement reference/requirements.txt
