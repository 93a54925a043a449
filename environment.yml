# All that redtune needs but GCC 16 and the GPU's driver, without root; see docs/install.md.
name: redtune
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-nvml-dev
  - cuda-nvrtc-dev
  # Only for nvcc, which accepts no newer one. An environment holds one GCC.
  - gxx_impl_linux-64=15
  - cmake>=4.4
  - make
  - benchmark
  - cli11
  - fmt
  - libboost-devel
  - nlohmann_json
  # For the tests.
  - git
  - gmock
  - gtest
  - jsonschema
  - numpy
variables:
  NVCC_CCBIN: x86_64-conda-linux-gnu-g++
