#!/bin/sh
# Writes this folder's store, and what the release named by $1 said of it. Its three nights
# share one tuned analog model.
set -eu
plume=$1
night() { day=$1 && shift && "$plume" nightly -c job.yaml --quiet --as-of "$day" "$@"; }
for day in 2024-04-29 2024-04-30 2024-05-01; do night $day >/dev/null; done
"$plume" runs ledger -c job.yaml >ledger.csv
cp forecast.csv published.csv
cp -r runs next
night 2024-05-03 --set nightly.store=next >next.json
"$plume" runs ledger -c job.yaml --set nightly.store=next >next-ledger.csv
mv forecast.csv next-published.csv
rm -r next forecast.html runs/lock runs/job.json
