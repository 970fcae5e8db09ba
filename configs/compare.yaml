# Two dropout lists, a GRU and three baselines, on the example data.
# docs/compare.md explains the result.
#
#   plume evaluate -c configs/compare.yaml -o report
data:
  path: sales.csv
forecast:
  horizon: 28
evaluate:
  folds: 5
  compare:
    - dropout: [0.05, 0.1]
    - dropout: [0.3, 0.5]
    - kind: gru
      dropout: [0.05, 0.1]
    - kind: polynomial
    - kind: seasonal-naive
    - kind: naive
