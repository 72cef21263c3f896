#!/bin/sh
# Usage: add_entry.sh TOPIC "text" [log|dialogue|monologue]. Keep it inside the memory's folder.
exec gitmem -C "${GITMEM_DIR:-$(dirname "$0")}" topic add -- "$@"
