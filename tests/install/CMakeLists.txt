foreach(route find_package fetch_content archive deb)
  add_test(NAME install.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${route} PROPERTIES RESOURCE_LOCK install LABELS install
                       ENVIRONMENT "CUDACXX=${CMAKE_CUDA_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
