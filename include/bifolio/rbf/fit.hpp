// Trains an RBF network: place the centres, then find the output weights by linear least squares.
// The arithmetic is in double, whatever the network's scalar. See docs/rbf.md.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "bifolio/core/prebuilt.hpp"
#include "bifolio/rbf/relevance.hpp"
#include "bifolio/rbf/search.hpp"

namespace bifolio::rbf {

namespace detail {

inline Samples checked(const Samples& given, Index inputs, Index outputs) {
  const Samples samples{given.inputs.with_width(inputs, "the input"),
                        given.targets.with_width(outputs, "the target data"),
                        given.weights.with_width(1, "the sample weights")};
  require_at_least("the number of samples", samples.size(), 1);
  require(samples.targets.rows() == samples.size(), "the number of targets", samples.targets.rows(),
          "be ", samples.size());
  require(samples.weights.rows() == 0 || samples.weights.rows() == samples.size(),
          "the number of sample weights", samples.weights.rows(), "be ", samples.size());
  std::vector<double> row(std::max(inputs, outputs));
  double total = 0;
  for (Index n = 0; n < samples.size(); ++n) {
    for (const auto& [view, name] :
         {std::pair(&samples.inputs, "input sample"), {&samples.targets, "target"}}) {
      cluster::read_point(*view, n, row.data(), name);
      if (Eigen::Map<Eigen::ArrayXd>(row.data(), view->columns()).abs().maxCoeff() > 1e100)
        fail(name, " ", n, " is beyond 1e100");
    }
    require_non_negative("a sample weight", samples.weight(n));
    total += samples.weight(n);
  }
  require_positive("the sum of the sample weights", total);
  return samples;
}

inline std::vector<Index> sizes_to_try(Index samples, const Options& options) {
  if (options.units) return {*options.units};
  const bool stops_at_goal =
      options.centres == Centres::orthogonal_least_squares && options.goal > 0;
  if (options.radius || stops_at_goal) return {options.max_units};
  std::vector<Index> sizes{std::min(options.max_units, samples)};
  while (sizes.size() < 5 && sizes.front() >= 12)
    sizes.insert(sizes.begin(), sizes.front() * 2 / 5);
  return sizes;
}

template <class T>
Fitted<T> fitted(const GaussianUnits<double>& units, const Solution& solution, double ridge) {
  return {
      make_network<T>(units, solution.weights),
      {{.units = units.size(), .ridge = ridge}, {}, solution.rank, solution.squared_error, false}};
}

// With a ridge that the search chose on fewer samples. More samples can need a larger one for
// Cholesky's method to be trusted, as the search required of each that it tried.
template <class T = double>
Fitted<T> refit(const GaussianUnits<double>& units, const Samples& given, double ridge,
                int threads) {
  const Samples samples = checked(given, units.inputs(), given.targets.columns());
  const NormalEquations equations({units, samples}, resolve_threads(threads));
  for (; is_finite(ridge) && ridge > 0; ridge *= 3) {
    if (const auto solution = equations.solve(ridge, 1e-12))
      return fitted<T>(units, *solution, ridge);
  }
  fail("the targets or weights are too large to fit");
}

}  // namespace detail

/// The output weights for given units.
template <class T = double>
Fitted<T> fit_weights(const GaussianUnits<double>& units, const Samples& samples, double ridge = 0,
                      int threads = 0) {
  require_non_negative("ridge", ridge);
  const Samples rows = detail::checked(samples, units.inputs(), samples.targets.columns());
  const Solution solution = solve_least_squares({units, rows}, ridge, resolve_threads(threads));
  return detail::fitted<T>(units, solution, ridge);
}

/// `inputs` and `targets` have one sample per row. A plain vector is one column.
template <class T = double>
Fitted<T> fit(const DataView& inputs, const DataView& targets, Options options = {}) {
  options.check();
  require_at_least("the number of inputs", inputs.columns(), 1);
  require_at_least("the number of outputs", targets.columns(), 1);
  if (options.goal > 0 && !options.ridge) options.ridge = 0;
  const Samples all =
      detail::checked({inputs, targets, options.weights}, inputs.columns(), targets.columns());
  const int threads = resolve_threads(options.threads);
  const Random random(options.seed);

  // The search needs no more than some ten thousand samples.
  std::vector<Index> rows = detail::sample_rows(all.size(), 40'000, random.fork(0));
  random.fork(1).shuffle(rows);
  const Index held = options.validation ? 0 : std::ssize(rows) / 4;
  std::sort(rows.begin() + held, rows.end());
  const Samples training = all.select(std::span(rows).subspan(held));

  InputScaling<double> scaling = InputScaling<double>::none(inputs.columns());
  if (options.spreads.empty() && !options.radius) {
    scaling = detail::weigh_inputs(training, detail::standardise(training.inputs, random.fork(2)),
                                   random.fork(3), threads);
  }
  const std::vector<Index> sizes = detail::sizes_to_try(training.size(), options);
  std::vector<Trial> trials;
  Trial chosen{.spread = options.spreads.empty() ? 0 : options.spreads[0],
               .ridge = options.ridge.value_or(0)};
  if (sizes.size() > 1 || options.spreads.size() != 1 || !options.ridge) {
    require(options.validation || held > 0, "the number of samples", all.size(),
            "be at least 4 to choose settings");
    const Samples validation =
        options.validation
            ? detail::checked(*options.validation, inputs.columns(), targets.columns())
            : all.select(std::span(rows).first(held));
    detail::Search search(training, validation, options);
    trials = search.run(scaling, sizes);
    if (!options.centres && options.spreads.empty() && !options.radius) {
      options.centres = Centres::k_means;
      trials = search.run(scaling, sizes);
    }
    chosen = std::ranges::min(trials, {}, &Trial::validation_error);
    options.centres = chosen.centres;
  }

  // A network that had a unit for each sample gets one for each held-back sample too.
  const Index size = sizes[chosen.size_step];
  const bool all_samples = size == training.size() && !options.units;
  const detail::Placement placement(
      all, scaling, all_samples ? std::min(options.max_units, all.size()) : size, options);
  const GaussianUnits<double> units = placement.units(chosen.spread, threads);
  Fitted<T> fitted = options.ridge ? fit_weights<T>(units, all, chosen.ridge, threads)
                                   : detail::refit<T>(units, all, chosen.ridge, threads);
  chosen.ridge = fitted.summary.chosen.ridge;
  chosen.units = fitted.network.units().size();
  chosen.centres = placement.kind();
  chosen.radius = placement.radius();
  fitted.summary.chosen = chosen;
  fitted.summary.trials = std::move(trials);
  fitted.summary.goal_met = fitted.summary.squared_error <= options.goal;
  return fitted;
}

BIFOLIO_PREBUILD(Fitted<double> fit_weights<double>(const GaussianUnits<double>&, const Samples&,
                                                    double, int));
BIFOLIO_PREBUILD(Fitted<double> fit<double>(const DataView&, const DataView&, Options));

}  // namespace bifolio::rbf
