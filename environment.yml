# For machines without Debian's packages:
#   micromamba create -f environment.yml && micromamba activate threebody && ./run search
name: threebody
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - libboost-headers
  - eigen
  - xtensor>=0.27  # unpinned, the solver may fall back to 0.23
  - nlohmann_json
  - cli11
  - fmt
  - catch2
  - benchmark
  - gnuplot
