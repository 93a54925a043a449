# Which GPUs the peers, the harness's own kernels and the tests are compiled for. Peers are timed only on those.

# The architectures from sm_70 on that `nvcc` knows, oldest first: 75;80;...
function(redtune_known_architectures result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known EXCLUDE REGEX "^[1-6][0-9]$")
  list(SORT known COMPARE NATURAL)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

# This machine's GPUs, or sm_90 if it has none, and the oldest PTX so that the program runs on any other.
function(redtune_default_architectures result nvcc)
  redtune_known_architectures(known ${nvcc})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE present ERROR_QUIET TIMEOUT 20)
  string(REPLACE "." "" present "${present}")
  set(chosen "")
  foreach(architecture IN LISTS known)
    if(present MATCHES "(^|\n)${architecture}\n")
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  if(NOT chosen)
    set(chosen 90)
  endif()
  list(GET known 0 oldest)
  if(NOT oldest IN_LIST chosen)
    list(PREPEND chosen ${oldest}-virtual)
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

function(redtune_require_architectures architectures)
  if(architectures MATCHES "(^|;)([1-6][0-9])(-|;|$)")
    message(FATAL_ERROR "redtune needs sm_70 or later; CMAKE_CUDA_ARCHITECTURES has ${CMAKE_MATCH_2}")
  endif()
endfunction()
