# yaml-language-server: $schema=schema.json
#
# Two weeks of daily sales for four stores, forecast again every night:
#
#   plume nightly -c configs/nightly.yaml --as-of 2024-12-01
#   plume nightly -c configs/nightly.yaml --as-of 2024-12-02
#   plume runs list -c configs/nightly.yaml
#
# A real job leaves out --as-of and reads whatever has arrived. See docs/nightly.md.

data:
  path: sales.csv

forecast:
  horizon: 14
  levels: [80, 95]

nightly:
  store: runs            # a folder or an s3:// URL, for this job alone
  publish: forecast.csv  # replaced whole; the report goes beside it, as forecast.html
  metrics: plume.prom    # for Prometheus; leave it out to write none
  retrain: 7             # new steps between trainings
  keep: 60               # runs that can be replayed
