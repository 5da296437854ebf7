#!/usr/bin/env bash
# Checks the notebooks' types and executes them, leaving copies with their outputs in outputs/notebooks.
# With the argument "lab", opens them in JupyterLab instead. Jupyter and Deno's kernel go in .cache/notebooks.
set -euo pipefail
if [ -n "${STEPSCOPE_DEMO:-}" ]; then
  [[ $STEPSCOPE_DEMO = /* ]] || STEPSCOPE_DEMO=${INIT_CWD:-$PWD}/$STEPSCOPE_DEMO
  export STEPSCOPE_DEMO
fi
cd "$(dirname "$0")"
tools=$PWD/../.cache/notebooks
export PATH=$tools/bin:$PATH JUPYTER_PATH=$tools/share/jupyter DENO_NO_UPDATE_CHECK=1

[ -x "$tools/bin/python" ] || python3 -m venv "$tools"
pip install --quiet --disable-pip-version-check --requirement requirements.txt
# Deno's own installer would write in the user's home.
mkdir -p "$JUPYTER_PATH/kernels/deno"
echo '{"argv": ["deno", "jupyter", "--kernel", "--conn", "{connection_file}"], "display_name": "Deno", "language": "typescript"}' \
  >"$JUPYTER_PATH/kernels/deno/kernel.json"

if [ "${1:-}" = lab ]; then
  pip install --quiet --disable-pip-version-check jupyterlab
  exec jupyter lab
fi

mkdir -p ../outputs/notebooks
npx tsx check.ts ./*.ipynb
for notebook in *.ipynb; do
  started=$SECONDS
  jupyter execute --timeout=3600 --output="$PWD/../outputs/notebooks/$notebook" "$notebook"
  echo "$notebook ran in $((SECONDS - started)) s"
done
