data: {path: data.csv, season: 3}
forecast: {horizon: 4100}
model: {kind: seasonal-naive}
