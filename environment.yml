# All that redtune needs but the GPU's driver, without root; see docs/install.md.
name: redtune
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvml-dev
  - cuda-nvrtc-dev
  - gxx_linux-64=13
  - cmake
  - make
  - benchmark
  - cli11
  - fmt<11
  - libboost-devel
  - nlohmann_json
  # For the tests.
  - git
  - gmock
  - gtest
  - jsonschema
  - numpy
