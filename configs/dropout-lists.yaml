# Three dropout lists on an LSTM autoencoder, after Masaya Ogushi's notebook.
# docs/dropout-lists.md explains the result.
#
#   plume evaluate temperatures.csv -c configs/dropout-lists.yaml -o report
data:
  frequency: none # sort the rows and number them
  smooth: 11
forecast:
  calibration: none
model:
  kind: lstm
  task: reconstruct
  hidden: [120]
  window: 3
  dropout_on: [input]
  variance: residual
train:
  epochs: 200
  batch: 32
  learning_rate: 0.001
evaluate:
  # The first four fifths of the rows train: 400 of the notebook's 500.
  compare:
    - dropout: [0.01, 0.02, 0.03, 0.04]
    - dropout: [0.1, 0.2, 0.3, 0.4]
    - dropout: [0.5, 0.6, 0.7, 0.8]
