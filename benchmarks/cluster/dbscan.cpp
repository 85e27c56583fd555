// DBSCAN and recolouring. benchmarks/peers/clusters.py gives scikit-learn the same kind of data.
#include <bifolio/cluster/dbscan.hpp>
#include <bifolio/image/recolour.hpp>

#include "setup.hpp"

namespace {

using namespace bifolio;

// Twenty unit Gaussians with centres in [0, extent], and a share of uniform noise, in random order.
struct Blobs {
  Index points;
  Index dimensions;
  double extent;
  double noise;
  double eps;
};

void dbscan(benchmark::State& state, const Blobs& blobs) {
  Random random(1);
  Matrix<double> centres(20, blobs.dimensions);
  for (double& value : centres.reshaped()) value = random.uniform(0, blobs.extent);
  Matrix<double> x(blobs.points, blobs.dimensions);
  for (Index n = 0; n < x.rows(); ++n) {
    const bool is_noise = random.uniform() < blobs.noise;
    const Index blob = random.below(20);
    for (Index k = 0; k < x.cols(); ++k)
      x(n, k) = is_noise ? random.uniform(0, blobs.extent) : centres(blob, k) + random.normal();
  }
  std::optional<cluster::Dbscan> found;
  bench::repeat(state, [&] { found.emplace(x, cluster::DbscanOptions{blobs.eps, 10}); });
  const cluster::Dbscan& last = found.value();
  state.counters["clusters"] = static_cast<double>(last.clusters());
  if (std::ranges::max(last.labels()) + 1 != last.clusters())
    fail("the labels do not match the clusters");
  state.SetItemsProcessed(state.iterations() * blobs.points);
}

// 64×64 pictures: a noisy disc on two noisy bands.
void recolour(benchmark::State& state) {
  constexpr Index count = 256;
  const Shape shape{64, 64, 3};
  Random random(1);
  std::vector<std::uint8_t> originals;
  for (Index n = 0; n < count; ++n) {
    Eigen::Matrix3d colours;
    for (double& value : colours.reshaped()) value = random.uniform(20, 235);
    for (Index p = 0; p < shape.pixels(); ++p) {
      const Index y = p / 64 - 32;
      const Index x = p % 64 - 32;
      const Index part = y * y + x * x < 400 ? 2 : p / 2048;
      for (Index c = 0; c < 3; ++c)
        originals.push_back(static_cast<std::uint8_t>(colours(part, c) + random.uniform(-12, 12)));
    }
  }
  std::vector<std::uint8_t> painted(originals.size());
  const image::RecolourOptions options{.as_paper = true};
  bench::repeat(state, [&] {
    parallel_for(count, resolve_threads(0), [&, round = random.fork(random.bits())](Index n, int) {
      const auto pixels = std::span(painted).subspan(n * shape.size(), shape.size());
      std::copy_n(&originals[n * shape.size()], shape.size(), pixels.begin());
      image::recolour(shape, pixels, round.fork(n), options);
    });
  });
  if (painted == originals) fail("nothing was painted");
  state.SetItemsProcessed(state.iterations() * count);
}

[[maybe_unused]] const bool registered = [] {
  bench::add("dbscan/2d", dbscan, Blobs{1'000'000, 2, 100, 0.05, 0.05});
  bench::add("dbscan/3d", dbscan, Blobs{1'000'000, 3, 100, 0.05, 0.2});
  bench::add("dbscan/5d", dbscan, Blobs{200'000, 5, 100, 0.05, 0.8});
  bench::add("dbscan/16d", dbscan, Blobs{50'000, 16, 10, 0, 3.5});
  bench::add("dbscan/64d", dbscan, Blobs{50'000, 64, 10, 0, 9});
  bench::add("dbscan/64d-one-blob", dbscan, Blobs{50'000, 64, 0, 0, 8});
  bench::add("dbscan/tiny-eps", dbscan, Blobs{1'000'000, 2, 100, 0.05, 1e-9});
  bench::add("dbscan/huge-eps", dbscan, Blobs{1'000'000, 2, 100, 0.05, 20});
  bench::add("recolour", recolour);
  return true;
}();

}  // namespace
