# yaml-language-server: $schema=schema.json
#
# Four weeks of daily sales for four stores:
#
#   plume forecast -c configs/sales.yaml
#
# Only the horizon is required. docs/config.md lists every key.

data:
  path: sales.csv   # relative to this file; made by configs/generate
  id: store         # these three would be detected anyway
  time: date
  target: units

forecast:
  horizon: 28       # steps ahead, so days here
  levels: [80, 95]  # the bands' coverage, in percent

model:
  kind: lstm             # or gru, polynomial, naive, seasonal-naive, moving-average, smoothing
  dropout: [0.05, 0.1]   # one network is tuned for each rate

train:
  seed: 1           # the same seed gives the same bytes
