cmake_minimum_required(VERSION 3.24)
project(bifolio VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Header-only machine learning on Eigen and OpenMP")

option(BIFOLIO_OPENMP "Use OpenMP if the compiler has it" ON)
option(BIFOLIO_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(BIFOLIO_EXAMPLES "Build the examples and the bifolio command" ${PROJECT_IS_TOP_LEVEL})
option(BIFOLIO_TESTS "Build the tests" ${BIFOLIO_EXAMPLES})
option(BIFOLIO_BENCHMARKS "Build the benchmarks" ${BIFOLIO_EXAMPLES})
option(BIFOLIO_WERROR "Treat warnings in our own programs as errors" OFF)
set(BIFOLIO_CPU_FLAGS "-march=native" CACHE STRING "Instruction set of our own programs")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

# The library. It passes on no instruction-set, fast-math or warning flags.
add_library(bifolio INTERFACE)
add_library(bifolio::bifolio ALIAS bifolio)
target_compile_features(bifolio INTERFACE cxx_std_20)
target_include_directories(bifolio INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
bifolio_need_eigen()
bifolio_need_json()
target_link_libraries(bifolio INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>
                                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(BIFOLIO_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(bifolio INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  endif()
endif()

if(BIFOLIO_INSTALL)
  include(cmake/install.cmake)
endif()

if(BIFOLIO_EXAMPLES OR BIFOLIO_TESTS OR BIFOLIO_BENCHMARKS)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  # What our own programs are built with.
  add_library(bifolio_program INTERFACE)
  separate_arguments(cpu_flags NATIVE_COMMAND "${BIFOLIO_CPU_FLAGS}")
  target_link_libraries(bifolio_program INTERFACE bifolio::bifolio)
  target_compile_options(bifolio_program INTERFACE ${cpu_flags} -Wall -Wextra -Wpedantic -Wshadow
                                                   $<$<BOOL:${BIFOLIO_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports these falsely inside std::string and std::vector.
    target_compile_options(bifolio_program INTERFACE -Wno-restrict -Wno-maybe-uninitialized)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    # For doctest's __COUNTER__.
    target_compile_options(bifolio_program INTERFACE -Wno-unknown-warning-option -Wno-c2y-extensions)
  endif()
  # The kernels are vectorised by hand, so -O3 would only slow the build.
  target_compile_options(bifolio_program INTERFACE $<$<CONFIG:Release>:-O2>)

  add_library(bifolio_prebuilt STATIC EXCLUDE_FROM_ALL cmake/prebuilt.cpp)
  target_link_libraries(bifolio_prebuilt PUBLIC bifolio_program)
  target_compile_definitions(bifolio_prebuilt INTERFACE BIFOLIO_PREBUILT)
endif()
if(BIFOLIO_EXAMPLES OR BIFOLIO_BENCHMARKS)
  add_subdirectory(examples)
endif()

if(BIFOLIO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BIFOLIO_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
