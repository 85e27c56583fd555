# Builds and runs the project in this folder against bifolio, obtained as WAY says.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/ DESTINATION ${work}/project)

if(WAY STREQUAL installed)
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
  run(${work}/prefix/bin/bifolio info)
elseif(WAY STREQUAL archive)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${work}/packed)
  file(GLOB archive ${work}/packed/*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${work}/unpacked)
  file(GLOB top ${work}/unpacked/*)
  file(RENAME ${top} ${work}/prefix)
elseif(WAY STREQUAL fetched)
  # A repository of the files as they are now, committed or not.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include DESTINATION ${work}/origin)
  set(git git -C ${work}/origin -c user.name=test -c user.email=test@example.invalid)
  run(${git} init --quiet --initial-branch=main)
  run(${git} add .)
  run(${git} commit --quiet --no-gpg-sign --message=test)
  set(SOURCE file://${work}/origin)
endif()

if(WAY STREQUAL bare)
  file(MAKE_DIRECTORY ${work}/build)
  run(${COMPILER} -std=c++20 -I${SOURCE}/include -I${EIGEN} ${work}/project/consumer.cpp
      ${work}/project/second_file.cpp -o ${work}/build/consumer)
else()
  run(${CMAKE_COMMAND} -S ${work}/project -B ${work}/build -DWAY=${WAY} -DSOURCE=${SOURCE}
      -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${work}/prefix --no-warn-unused-cli)
  run(${CMAKE_COMMAND} --build ${work}/build)
endif()
run(${work}/build/consumer)
file(REMOVE_RECURSE ${work})
