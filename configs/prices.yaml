# yaml-language-server: $schema=schema.json
#
# Weekly sales that answer to prices and promotions. docs/drivers.md asks what-ifs of them.
#
#   plume forecast -c configs/prices.yaml --explain

data:
  path: prices.csv        # made by configs/generate
  target: units
  future: [price, promo]  # planned: each product's last 8 rows have these and no units

forecast:
  horizon: 8
