# Installs the library, its headers and the package for find_package(Capstan).
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Capstan)
get_target_property(library_type capstan TYPE)

install(TARGETS capstan EXPORT CapstanTargets)
install(DIRECTORY include/capstan TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT CapstanTargets NAMESPACE Capstan:: DESTINATION ${package_dir})

configure_file(cmake/CapstanConfig.cmake.in package/CapstanConfig.cmake @ONLY)
# Before 1.0, a minor release may change the API.
write_basic_package_version_file(package/CapstanConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/CapstanConfig.cmake
  ${PROJECT_BINARY_DIR}/package/CapstanConfigVersion.cmake
  cmake/capstan_add_kernels.cmake
  cmake/capstan_inline_includes.cmake
  cmake/capstan_write_kernel_header.cmake
  DESTINATION ${package_dir})
