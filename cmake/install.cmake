# Installs the headers and the package that find_package(bifolio) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/bifolio)
install(DIRECTORY include/bifolio TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS bifolio EXPORT bifolioTargets)
install(EXPORT bifolioTargets NAMESPACE bifolio:: DESTINATION ${package_dir})
write_basic_package_version_file(bifolioConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/bifolioConfig.cmake ${PROJECT_BINARY_DIR}/bifolioConfigVersion.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
