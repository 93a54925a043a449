foreach(route find_package fetch_content archive deb)
  add_test(NAME install.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${route} PROPERTIES RESOURCE_LOCK install LABELS install
                       ENVIRONMENT "CUDACXX=${CMAKE_CUDA_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()

add_test(NAME install.ci_recipe COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/recipe_test.py)
set_tests_properties(install.ci_recipe PROPERTIES LABELS install ENVIRONMENT
  "REDTUNE=$<TARGET_FILE:redtune-simulated>;CUDACXX=${CMAKE_CUDA_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
