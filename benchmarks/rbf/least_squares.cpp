// The output weights of an RBF network. benchmarks/peers/rbf.py is the same job.
#include <bifolio/rbf.hpp>

#include "setup.hpp"

namespace {

using namespace bifolio;

void least_squares(benchmark::State& state) {
  constexpr Index samples = 200'000;
  constexpr Index units = 1000;
  Random random(1);
  Matrix<double> x(samples, 18);
  for (double& value : x.reshaped()) value = random.uniform();
  const Matrix<double> y = (3 * x.leftCols(4) + x.middleCols(4, 4)).array().sin();
  const rbf::GaussianUnits<double> gaussians(rbf::InputScaling<double>::none(18), x.topRows(units),
                                             Eigen::VectorXd::Constant(units, 1.5));
  bench::repeat(state, [&] {
    const auto fitted = rbf::fit_weights(gaussians, {x, y}, 1e-6);
    const double error =
        (fitted.network.predict(x.bottomRows(1000)) - y.bottomRows(1000)).cwiseAbs2().mean();
    if (!(error < 0.02)) fail("the fit is poor");
  });
  state.SetItemsProcessed(state.iterations() * samples);
  bench::count_arithmetic<double>(state, samples * units * (units / 2 + 18 + 4));
}

[[maybe_unused]] const bool registered = (bench::add("rbf", least_squares), true);

}  // namespace
