data: {path: data.csv, future: [price]}
forecast: {horizon: 4}
model: {dropout: [0.1], passes: 4}
train: {steps: 20, precision: float32}
nightly: {retrain: 100}
