data: {path: data.csv, id: [shop, item], timezone: Europe/Berlin, past: [sky], future: [price], static: [region]}
forecast: {horizon: 3, levels: [50, 90], minimum: 0}
model: {hidden: [4], dropout: [0.1], passes: 2, window: 12}
train: {steps: 30, precision: float32}
nightly: {retrain: 8, keep: 5}
