# The page's style and script are part of the program.
foreach(kind css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.${kind})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/page.${kind} page_${kind})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/page_assets.hpp.in ${PROJECT_BINARY_DIR}/generated/tuner/page_assets.hpp @ONLY)
