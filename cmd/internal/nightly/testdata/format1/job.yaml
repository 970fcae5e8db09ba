model: {hidden: [4], dropout: [0.1], passes: 4, window: 14}
train: {steps: 20, precision: float32}
nightly: {retrain: 3}
data: {path: data.csv}
forecast: {horizon: 4}
