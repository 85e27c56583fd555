// Estimates how a job would spread over more cores than the machine has. The library cuts its work
// as for that many threads. Each task is then run and timed on this one, and handed to whichever
// imagined core is free first. Waking threads and sharing memory are not counted.
#pragma once

#include <algorithm>
#include <bifolio/core/parallel.hpp>
#include <chrono>
#include <vector>

namespace bifolio::bench {

class SimulatedThreads {
 public:
  SimulatedThreads() {
    in_tasks = in_loops = longest_paths = 0;
    use(timed);
  }
  SimulatedThreads(const SimulatedThreads&) = delete;
  SimulatedThreads& operator=(const SimulatedThreads&) = delete;
  ~SimulatedThreads() { use(nullptr); }

  /// The share of one thread's time that is outside any parallel loop.
  [[nodiscard]] double serial_share() const { return serial() / (serial() + in_tasks); }
  [[nodiscard]] double speed_up() const {
    return (serial() + in_tasks) / (serial() + longest_paths);
  }

 private:
  using Task = detail::TaskFunction;

  static void use([[maybe_unused]] void (*runner)(Index, int, Task, const void*)) {
    detail::task_runner = runner;
  }
  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }
  [[nodiscard]] double serial() const { return now() - start_ - in_loops; }

  static void nested(Index tasks, int /*threads*/, Task run, const void* body) {
    for (Index task = 0; task < tasks; ++task) run(body, task, 0);
  }

  static void timed(Index tasks, int threads, Task run, const void* body) {
    const double entered = now();
    use(nested);
    std::vector<double> busy(threads);
    for (Index task = 0; task < tasks; ++task) {
      double& core = *std::ranges::min_element(busy);
      const double before = now();
      run(body, task, 0);
      const double seconds = now() - before;
      core += seconds;
      in_tasks += seconds;
    }
    longest_paths += std::ranges::max(busy);
    use(timed);
    in_loops += now() - entered;
  }

  static inline double in_tasks, in_loops, longest_paths;  // Seconds.
  double start_ = now();
};

}  // namespace bifolio::bench
