#!/usr/bin/env bash
# Installs the package as users do, from its tarball and from a git URL, each in an empty folder outside the checkout.
# Needs strace, and a build. The git URL has the last commit, so commit first. Usage: run.sh [DEMO_FOLDER]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
demo=${1:-$work/demo}
export ONNXRUNTIME_NODE_INSTALL=skip

install_in() {
  mkdir "$work/$1"
  cd "$work/$1"
  echo '{ "type": "module" }' >package.json
  npm install --loglevel error --no-audit --no-fund "$2" typescript@6 @types/node@20
  cp "$here/program.ts" .
  npx tsc --strict --module nodenext --types node program.ts
  npx stepscope demo --out "$demo"
}

echo "From the tarball"
tarball=$(cd "$root" && npm pack --silent --ignore-scripts --pack-destination "$work")
install_in tarball "$work/$tarball"

echo "With a local checkpoint, no process opens a network connection"
connections() {
  strace --follow-forks --seccomp-bpf --trace=connect,sendto,sendmsg,sendmmsg --output="$work/calls" "$@" >&2
  grep --count AF_INET "$work/calls" || true
}
seen=$(connections node --eval 'const s = net.createServer((c) => c.end()).listen(0, "127.0.0.1", () =>
  net.connect(s.address().port, "127.0.0.1").resume().on("end", () => s.close()))')
[ "$seen" -gt 0 ]
seen=$(connections node program.js "$root/test/fixtures/checkpoints/llama")
[ "$seen" = 0 ]
[ -s report/report.html ]

echo "From a git URL; the demo takes up the first one's work"
install_in git "git+file://$root"
node program.js "$root/test/fixtures/checkpoints/llama"
diff --recursive --exclude node_modules --exclude "*.d.ts" "$work"/{tarball,git}/node_modules/stepscope
