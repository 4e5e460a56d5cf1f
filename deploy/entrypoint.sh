#!/bin/sh
# The image's entry point. Numba won't read a cache that it can't write to, and the root may be
# read-only, so the code that the build compiled is copied to NUMBA_CACHE_DIR.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R "$(dirname "$0")/compiled/." "$NUMBA_CACHE_DIR"
exec querygram "$@"
