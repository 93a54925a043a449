# Stops unless `version` is of a toolkit that redtune supports. kernels/redtune/base.hpp has the same bound.
function(redtune_require_cuda version)
  if(version VERSION_LESS 12.4)
    message(FATAL_ERROR "redtune needs CUDA 12.4 or later, and found ${version}")
  endif()
endfunction()

# For the program alone: the library is compiled by nvcc.
function(redtune_require_compiler id version)
  if(id STREQUAL "GNU" AND version VERSION_LESS 16)
    message(FATAL_ERROR "The redtune program needs GCC 16 or later, and found ${version}")
  endif()
endfunction()
