#!/bin/sh
# Installs OpenClaw, Claude Code and Codex into .agents/ (or $AGENTS), and runs gitmem inside them.
# Needs Linux, npm, and either Node 26.1 or later, or micromamba. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."
PACKAGES="openclaw@2026.9.6 @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4"
AGENTS=${AGENTS:-$PWD/.agents}
PYTHON=${PYTHON:-$PWD/.venv/bin/python}
PATH=$AGENTS/node/bin:$PATH
export AGENTS PATH

mkdir -p "$AGENTS"
echo '*' > "$AGENTS/.gitignore"
if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2601))'
then
    micromamba create --yes --quiet --prefix "$AGENTS/node" --channel conda-forge 'nodejs>=26.1'
    hash -r
fi
if [ "$(cat "$AGENTS/installed" 2>/dev/null)" != "$PACKAGES" ]; then
    npm install --prefix "$AGENTS" --ignore-scripts --no-audit --no-fund $PACKAGES
    HOME=$AGENTS node "$AGENTS/node_modules/@anthropic-ai/claude-code/install.cjs"
    echo "$PACKAGES" > "$AGENTS/installed"
fi

# The agents reach nothing but loopback, and whatever they leave running ends with the tests.
exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
    sh -c 'ip link set lo up && "$@"' - \
    "$PYTHON" -m pytest -o 'python_files=real_*.py' tests/agents "$@"
