# What the peers need. Only `./run bench --baselines` uses them.
name: threebody-peers
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - scipy
  - pytorch-cpu
