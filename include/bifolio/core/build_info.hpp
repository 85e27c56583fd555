// What this translation unit was compiled for.
#pragma once

#include <string>

#include "bifolio/core/eigen.hpp"
#include "bifolio/core/error.hpp"
#include "bifolio/core/parallel.hpp"

namespace bifolio {

inline constexpr const char* version = "0.1.0";

struct BuildInfo {
  std::string version;
  std::string compiler;
  std::string eigen;
  std::string instruction_set;  ///< The widest vector instructions in use.
  bool openmp = false;
  int threads = 1;  ///< What `threads = 0` means.
};

inline BuildInfo build_info() {
  BuildInfo info;
  info.version = version;
#if defined(__clang__)
  info.compiler = concat("Clang ", __clang_major__, ".", __clang_minor__);
#elif defined(__GNUC__)
  info.compiler = concat("GCC ", __GNUC__, ".", __GNUC_MINOR__);
#endif
#ifdef EIGEN_VERSION_STRING
  info.eigen = EIGEN_VERSION_STRING;
#else
  info.eigen = concat(EIGEN_WORLD_VERSION, ".", EIGEN_MAJOR_VERSION, ".", EIGEN_MINOR_VERSION);
#endif
#if defined(EIGEN_VECTORIZE_AVX512)
  info.instruction_set = "AVX-512";
#elif defined(EIGEN_VECTORIZE_AVX2)
  info.instruction_set = "AVX2";
#elif defined(EIGEN_VECTORIZE_AVX)
  info.instruction_set = "AVX";
#elif defined(EIGEN_VECTORIZE_SSE2)
  info.instruction_set = "SSE2";
#else
  info.instruction_set = Eigen::SimdInstructionSetsInUse();
#endif
#ifdef _OPENMP
  info.openmp = true;
#endif
  info.threads = resolve_threads(0);
  return info;
}

}  // namespace bifolio
