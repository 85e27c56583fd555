#include <algorithm>
#include <bifolio/core/data_view.hpp>
#include <bifolio/core/parallel.hpp>
#include <numeric>

#include "support/checks.hpp"
#include "support/files.hpp"

using namespace bifolio;
using namespace bifolio::test;

TEST_CASE("the parallel loop runs each task once, on a thread that exists") {
  for (const int threads : {1, 2, 7}) {
    for (const Index tasks : {0, 1, 5, 1000}) {
      std::vector<std::atomic<int>> runs(tasks);
      parallel_for(tasks, threads,
                   [&](Index task, int thread) { runs[task] += thread < threads ? 1 : 9; });
      CHECK(std::count(runs.begin(), runs.end(), 1) == tasks);
    }
  }
}

TEST_CASE("the error of the lowest task reaches the caller") {
  CHECK_ERROR("task 17", parallel_for(100, 4, [](Index task, int) {
                if (task >= 17) fail("task ", task);
              }));
}

TEST_CASE("random numbers have the right moments, and forks are unrelated") {
  Random a = Random(1).fork(0);
  Random b = Random(1).fork(1);
  Eigen::ArrayXd x(100'000);
  Eigen::ArrayXd y(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    x[i] = a.normal();
    y[i] = b.uniform();
  }
  CHECK(std::abs(x.mean()) < 0.015);
  CHECK(x.square().mean() == doctest::Approx(1).epsilon(0.015));
  CHECK(y.mean() == doctest::Approx(0.5).epsilon(0.003));
  CHECK(std::abs((x * (y - 0.5)).mean()) < 0.005);
}

TEST_CASE("a shuffle puts an item in each place equally often") {
  Random random(2);
  std::array<int, 4> places{};
  for (int trial = 0; trial < 8000; ++trial) {
    std::array items{1, 0, 0, 0};
    random.shuffle(items);
    ++places[std::ranges::find(items, 1) - items.begin()];
  }
  for (const int count : places) CHECK(std::abs(count - 2000) < 150);
}

TEST_CASE_TEMPLATE("finite values are told from the others", T, float, double) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values(37, Limits::max());
  values[3] = Limits::lowest();
  values[4] = Limits::denorm_min();
  CHECK(all_finite(values.data(), 37));
  for (const T bad : {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
    values[36] = bad;
    CHECK_FALSE(all_finite(values.data(), 37));
  }
}

TEST_CASE("a data view reads the same rows from any container") {
  const Eigen::MatrixXd by_column{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const Matrix<float> by_row = by_column.cast<float>();
  const std::vector run{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::vector<Index> picks{2, 1};
  const auto row = [](const DataView& view, Index n) {
    std::vector<float> values(view.columns());
    view.copy_row(n, values.data());
    return values;
  };
  for (const DataView& any : {DataView(by_column), DataView(by_row), DataView(run)}) {
    const DataView view = any.with_width(3, "x");
    CHECK(view.rows() == 3);
    CHECK(row(view.slice({1, 3}), 1) == std::vector<float>{7, 8, 9});
    CHECK(row(view.select(picks).slice({1, 2}), 0) == std::vector<float>{4, 5, 6});
  }
  CHECK(row(by_row.rightCols(2), 1) == std::vector<float>{5, 6});
  CHECK(DataView(by_row).contiguous<float>() == by_row.data());
  CHECK(DataView(by_row.rightCols(2)).contiguous<float>() == nullptr);
  CHECK_ERROR("x has 3 columns; it must have 9", DataView(by_row).with_width(9, "x"));
  CHECK_ERROR("x has 9 values; it must have a multiple of 2", DataView(run).with_width(2, "x"));
}

#ifdef _OPENMP
TEST_CASE("inside a parallel region, the loop stays on the calling thread") {
  std::atomic<int> strays;
#pragma omp parallel num_threads(2)
  parallel_for(50, 4,
               [&](Index, int thread) { strays += thread != 0 || omp_get_level() != 1 ? 1 : 0; });
  CHECK(strays == 0);
}
#endif

TEST_CASE("the CPU quota is the lowest of the control groups above the process") {
  const ScratchFolder root;
  const std::string path = (root / ".").string();
  CHECK(cpu_quota(path) > max_threads);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "800000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  CHECK(cpu_quota(path) == 8);
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  CHECK(cpu_quota(path) == 3);
  root.write("sys/fs/cgroup/cpu.max", "100000 100000\n");
  CHECK(cpu_quota(path) == 1);
}
