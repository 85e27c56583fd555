find_package(benchmark REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(bifolio_benchmarks ${sources})
target_link_libraries(bifolio_benchmarks PRIVATE bifolio_program benchmark::benchmark_main)
