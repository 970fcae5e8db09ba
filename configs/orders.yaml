# Each item's order-up-to level: the demand over its lead time that is exceeded one time in twenty.
data:
  path: orders.csv
  id: [store, item]
  target: units
  gaps: zero # the export has no row for a day without sales
forecast:
  horizon: 14 # at least the longest lead time
  total: lead_days
  quantiles: [0.95]
