# What .ci/run checks the package with.
channels: [conda-forge]
dependencies:
  - python=3.12
  - hatchling=1.32
  - matplotlib-base=3.11
  - mypy=1.20
  - pandas=2.3
  - pandas-stubs=3.0
  - pip
  - polars=1.44
  - pyarrow-core=25
  - libparquet=25
  - pytest=9
  - ruff=0.16
  - sktime=0.40
  - utilsforecast=0.2.15
