bifolio_need_doctest()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(bifolio_tests support/main.cpp ${sources})
target_include_directories(bifolio_tests PRIVATE .)
target_link_libraries(bifolio_tests PRIVATE bifolio_support doctest::doctest)
target_compile_options(bifolio_tests PRIVATE $<$<CONFIG:Release>:-O2>) # Quicker to compile.
target_compile_definitions(bifolio_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  BIFOLIO_COMMAND="$<TARGET_FILE:bifolio_command>"
  BIFOLIO_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_dependencies(bifolio_tests bifolio_command)

foreach(source ${sources})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REPLACE _test.cpp "" test ${name})
  add_test(NAME ${test} COMMAND bifolio_tests --source-file=*/tests/${name})
  # Tests of real data run only when BIFOLIO_DATA names a folder of the public data sets.
  set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 \\|")
endforeach()

# Programs that need a whole build of their own.
function(bifolio_add_program_test name)
  add_executable(test_${name} programs/${name}.cpp)
  target_link_libraries(test_${name} PRIVATE bifolio_program)
  target_compile_options(test_${name} PRIVATE -O2 ${ARGN})
  add_test(NAME programs/${name} COMMAND test_${name})
endfunction()
bifolio_add_program_test(fast_math -ffast-math)
bifolio_add_program_test(no_allocation)

foreach(way installed subdirectory fetched)
  add_test(NAME package/${way}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
endforeach()
