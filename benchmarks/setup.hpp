// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <bifolio/io/files.hpp>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "simulated_threads.hpp"

namespace bifolio::bench {

/// Registers `function(state, arguments…)`, timed by the clock on the wall. An Error skips it.
template <class Function, class... Arguments>
void add(const std::string& name, Function function, const Arguments&... arguments) {
  const auto run = [=](benchmark::State& state) {
    try {
      function(state, arguments...);
    } catch (const Error& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

/// Times `job`. With BIFOLIO_SIMULATE_THREADS set, it finds how well the job splits instead.
template <class Job>
void repeat(benchmark::State& state, const Job& job) {
  std::optional<SimulatedThreads> simulation;
  if (std::getenv("BIFOLIO_SIMULATE_THREADS") != nullptr) simulation.emplace();
  for ([[maybe_unused]] auto iteration : state) job();
  if (!simulation) return;
  state.counters["serial_share"] = simulation->serial_share();
  state.counters["speed_up"] = simulation->speed_up();
}

/// Reports the arithmetic of one run of the job as float operations a second. A double counts
/// twice.
template <class T>
void count_arithmetic(benchmark::State& state, Index multiply_adds) {
  state.counters["flops"] = {static_cast<double>(2 * multiply_adds) * sizeof(T) / sizeof(float),
                             benchmark::Counter::kIsIterationInvariantRate};
}

/// A file of the public data sets (see docs/data.md).
inline io::Path data(const std::string& name) {
  const char* chosen = std::getenv("BIFOLIO_DATA");
  io::Path path = io::Path(chosen != nullptr ? chosen : "../shared/data") / name;
  if (!exists(path)) fail("set BIFOLIO_DATA to a folder that holds ", name);
  return path;
}

struct TemporaryFile {
  io::Path path;

  explicit TemporaryFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() / concat("bifolio-", getpid(), "-", name)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    remove(path, ignored);
  }
};

}  // namespace bifolio::bench
