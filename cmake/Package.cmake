# Installs the library and its CMake package, and sets up CPack.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/redtune)
set_target_properties(redtune_kernels PROPERTIES EXPORT_NAME kernels)
install(TARGETS redtune_kernels EXPORT redtune-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT redtune-targets NAMESPACE redtune:: DESTINATION ${package_dir})
install(DIRECTORY kernels/redtune TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)

configure_package_config_file(cmake/redtune-config.cmake.in redtune-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(redtune-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/redtune-config.cmake ${PROJECT_BINARY_DIR}/redtune-config-version.cmake
              cmake/RedtuneCase.cmake cmake/RedtuneGate.cmake cmake/RedtuneHeader.cmake cmake/RedtuneProgram.cmake
              cmake/RedtuneRequire.cmake
        DESTINATION ${package_dir})

# The installed programs find the toolkit where the build found it.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the path in the build folder with an empty entry, which means the current directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The redtune developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Autotuner and header-only library for GPU reductions")
set(CPACK_PACKAGE_DESCRIPTION "Needs NVRTC from version ${CUDAToolkit_VERSION_MAJOR} of the CUDA Toolkit.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# NVIDIA's packages or the distribution's. Only recommended, since dpkg cannot see a toolkit that came from conda or a
# runfile, and would refuse to install beside one.
set(release ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "cuda-nvrtc-${release} | libnvrtc${CUDAToolkit_VERSION_MAJOR}, cuda-cudart-dev-${release} | nvidia-cuda-dev")
include(CPack)
