# Dependencies are looked up on the user's machine, with the user's compiler.
if(TARGET bifolio::bifolio)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(nlohmann_json)
include(${CMAKE_CURRENT_LIST_DIR}/bifolioTargets.cmake)
target_link_libraries(bifolio::bifolio INTERFACE Eigen3::Eigen nlohmann_json::nlohmann_json)

if(NOT DEFINED BIFOLIO_OPENMP OR BIFOLIO_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(bifolio::bifolio INTERFACE OpenMP::OpenMP_CXX)
  endif()
endif()
