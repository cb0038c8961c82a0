# For machines without Debian's packages:
#   micromamba create -f environment.yml && micromamba activate threebody && ./run search
# CI builds with these versions too, and checks that CMake has found them.
name: threebody
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - binutils
  - cmake
  - ninja
  - gnuplot
  - pkg-config
  - openmpi=4.1  # version 5 links UCX, which adds 0.4 s to every start of the command
  - libboost-headers=1.91
  - eigen=5.0.1
  - xtensor=0.27.1
  - xsimd=13.2
  - nlohmann_json=3.12.0
  - fast_float=8.1  # only for libc++
  - cli11=2.7.2
  - fmt=12.2
  - catch2=3.16.0
  - benchmark=1.9.5
