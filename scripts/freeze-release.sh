#!/bin/sh
# Records a release's client, and stores what later releases must still make of that record.
# Usage, from the top of a built tree: scripts/freeze-release.sh tests/releases/VERSION
set -eu

root=$(pwd)
release=$root/$1
scratch=/tmp/libtrack-release

# A fixed folder keeps the paths of whoever runs this out of the record.
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
make install PREFIX="$scratch" >/dev/null
cd "$scratch"
cp "$release/client.c" .
cc -O1 -g client.c -Iinclude lib/libtrack.a -pthread -o client
bin/track run -q -o run.db -- ./client
bin/track gate run.db --baseline baseline.json --update-baseline >/dev/null
bin/track report run.db --format json -o report.json
sqlite3 run.db "SELECT v.name || '.' || c.name FROM sqlite_schema v, pragma_table_info(v.name) c
    WHERE v.type = 'view'" >views.txt
gzip -9n run.db
cp run.db.gz baseline.json report.json views.txt "$release"
