- id: tsensor
  name: tsensor
  description: Checks tensor shapes. Needs tsensor on the PATH.
  entry: tsensor check --force-exclude
  language: system
  files: \.(py|ipynb|tx)$
  require_serial: true
