#!/bin/sh
# Writes this folder's store, and what the release named by $1 said of it. Beside all that the
# store of format 2 has, it has flagged rows, a table of reaches and a wide file. Its model is a
# window network, which owes nothing to the shipped weights.
set -eu
plume=$1
night() { hour=$1 && shift && "$plume" nightly -c job.yaml --quiet --as-of "$hour" "$@"; }
hours=$(sed -n '88,106s/^north,tea,\([^,]*\),.*/\1/p' data.csv)
last=$(echo "$hours" | tail -n 1)
sed '103s/00,[^,]*,/00,61.5,/; 400s/00,[^,]*,/00,n.a.?,/' data.csv >faulty.csv
sed -E 's/(:00,[0-9]+)/\100/' data.csv >cents.csv
for hour in $(echo "$hours" | head -n 3); do night "$hour" cents.csv >/dev/null; done
night "$(echo "$hours" | sed -n 4p)" --force --levels 50,70,90 >/dev/null
for hour in $(echo "$hours" | sed -n 5,17p); do night "$hour" >/dev/null; done
night "$(echo "$hours" | sed -n 18p)" --reaches 60 --force >/dev/null
cp forecast.csv published-18.csv
night "$last" --wide >/dev/null
cp forecast.csv published-19.csv
night "$last" faulty.csv >/dev/null || [ $? = 3 ]
"$plume" runs rollback -c job.yaml --quiet >/dev/null
night "$last" >/dev/null
"$plume" runs list -c job.yaml --json >list.jsonl
"$plume" runs ledger -c job.yaml >ledger.csv
"$plume" runs ledger 1 -c job.yaml >ledger-1.csv
cp forecast.csv published.csv
cp -r runs next
night "$(sed -n '108s/^north,tea,\([^,]*\),.*/\1/p' data.csv)" --set nightly.store=next >next.json
"$plume" runs ledger -c job.yaml --set nightly.store=next >next-ledger.csv
rm -r next cents.csv faulty.csv forecast.csv forecast.html runs/lock runs/job.json
