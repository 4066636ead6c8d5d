#!/bin/sh
# Fetch the files of Guitar Alchemist that gaai.lock lists, at the commit that mkdocs.yml pins, into .ga/.
# This is `gaai fetch` for a clone where nothing is installed yet: it needs git and Python alone.
# GA_REMOTE names another git URL.
set -eu
cd "$(dirname "$0")/.."

setting() {
    value=$(tr -d "\r\"'" <mkdocs.yml | sed -n "s/^ *$1: *\([^ ]*\).*/\1/p" | head -n 1)
    if [ -z "$value" ]; then
        echo "mkdocs.yml: there is no '$1:' line; add it under the gaai plugin's upstream" >&2
        exit 2
    fi
    echo "$value"
}

commit=$(setting commit)
remote=${GA_REMOTE:-$(setting repository)}
folder=$(setting checkout)
if [ -d "$remote" ]; then
    remote=$(cd "$remote" && pwd)
fi

for python in ${PYTHON:+"$PYTHON"} python3 python; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" -m gaai.upstream.fetch "$remote" "$commit" "$folder"
    fi
done
echo "Python 3.11 or later was not found; install it, or name it in PYTHON" >&2
exit 2
