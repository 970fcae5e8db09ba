# yaml-language-server: $schema=schema.json
#
# Daily sales that depend on planned promotions and on public holidays:
#
#   plume forecast -c configs/promotions.yaml

data:
  path: promotions.csv  # made by configs/generate
  target: units
  future: [promo]       # known ahead: each product's last 28 rows have a promo and no units
  holidays: US

forecast:
  horizon: 28
