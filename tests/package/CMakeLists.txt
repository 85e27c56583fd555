# A user's project. check.cmake builds it outside the checkout, in each supported way.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL subdirectory)
  add_subdirectory(${SOURCE} bifolio)
elseif(WAY STREQUAL fetched)
  include(FetchContent)
  FetchContent_Declare(bifolio GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(bifolio)
else()
  find_package(bifolio 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE bifolio::bifolio)
