#!/bin/sh
# Writes this folder's store, and what the release named by $1 said of it. The store has two id
# columns, a zone whose clocks change, every kind of covariate, counts, a revision, a series set
# aside, an anomaly, the gate and a rollback. Format 1 was written by commit 24d7ed9.
set -eu
plume=$1
night() { hour=$1 && shift && "$plume" nightly -c job.yaml --quiet --as-of "$hour" "$@"; }
hours=$(sed -n '88,106s/^north,tea,\([^,]*\),.*/\1/p' data.csv)
last=$(echo "$hours" | tail -n 1)
sed '103s/00,[^,]*,/00,61.5,/; 400s/00,[^,]*,/00,n.a.?,/' data.csv >faulty.csv
for hour in $hours; do night "$hour" >/dev/null; done
night "$last" faulty.csv >/dev/null || [ $? = 3 ]
"$plume" runs rollback -c job.yaml --quiet >/dev/null
night "$last" >/dev/null
"$plume" runs list -c job.yaml --json >list.jsonl
"$plume" runs ledger -c job.yaml >ledger.csv
cp forecast.csv published.csv
cp -r runs next
night "$(sed -n '108s/^north,tea,\([^,]*\),.*/\1/p' data.csv)" --set nightly.store=next >next.json
"$plume" runs ledger -c job.yaml --set nightly.store=next >next-ledger.csv
rm -r next faulty.csv forecast.csv forecast.html runs/lock
