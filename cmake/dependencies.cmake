# Header-only dependencies: an installed package if there is one, and otherwise a pinned release.
include(FetchContent)

# Downloads `url`, and makes `target` from the headers in its folder `headers`.
function(bifolio_fetch_headers name target url headers)
  FetchContent_Declare(${name} URL ${url} DOWNLOAD_EXTRACT_TIMESTAMP ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${headers})
endfunction()

function(bifolio_need package target url headers)
  if(NOT TARGET ${target})
    find_package(${package} QUIET NO_MODULE GLOBAL)
  endif()
  if(NOT TARGET ${target})
    string(TOLOWER ${package} name)
    bifolio_fetch_headers(${name} ${target} ${url} ${headers})
  endif()
endfunction()

# No version is asked for, since asking for 3.4 rejects 5. core/eigen.hpp checks it.
function(bifolio_need_eigen)
  bifolio_need(Eigen3 Eigen3::Eigen
               https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz .)
endfunction()

function(bifolio_need_json)
  bifolio_need(nlohmann_json nlohmann_json::nlohmann_json
               https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz include)
endfunction()

function(bifolio_need_doctest)
  bifolio_need(doctest doctest::doctest
               https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz .)
endfunction()

function(bifolio_need_cli11)
  bifolio_need(CLI11 CLI11::CLI11
               https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz include)
endfunction()

function(bifolio_need_stb)
  find_path(BIFOLIO_STB_DIR stb_image.h PATH_SUFFIXES stb)
  if(BIFOLIO_STB_DIR)
    add_library(stb::stb INTERFACE IMPORTED GLOBAL)
    target_include_directories(stb::stb INTERFACE ${BIFOLIO_STB_DIR})
  else()
    bifolio_fetch_headers(stb stb::stb
      https://github.com/nothings/stb/archive/5736b15f7ea0ffb08dd38af21067c314d6a3aae9.tar.gz .)
  endif()
endfunction()
