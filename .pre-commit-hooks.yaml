- id: tsensor
  name: tsensor
  description: Checks the tensor shapes of the whole project. Needs tsensor on the PATH.
  # A change to any file, a data file's too, can break one that has not changed.
  entry: tsensor check --tracked
  language: system
  pass_filenames: false
  always_run: true
