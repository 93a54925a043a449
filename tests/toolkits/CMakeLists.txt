list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
foreach(script IN ITEMS refusals ptx)
  add_test(NAME toolkits.${script} COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.py)
  set_tests_properties(toolkits.${script} PROPERTIES ENVIRONMENT
                       "CUDACXX=${CMAKE_CUDA_COMPILER};CXX=${CMAKE_CXX_COMPILER};CUDA_INCLUDE=${cuda_include}")
endforeach()
