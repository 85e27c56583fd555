// The least-squares problem behind the output weights. Sample n gives the row
//
//   √weight[n] · [ φ[0] … φ[units − 1], 1, target[0] … target[outputs − 1] ]
//
// Rows are made a few at a time and then dropped, so memory does not grow with the samples.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "bifolio/rbf/gaussian_units.hpp"

namespace bifolio::rbf {

/// Views of the caller's data, with one sample per row.
struct Samples {
  DataView inputs;
  DataView targets;
  DataView weights{};  ///< One for each sample, or none for all 1.

  [[nodiscard]] Index size() const { return inputs.rows(); }

  [[nodiscard]] double weight(Index n) const {
    double value = 1;
    if (weights.rows() > 0) weights.copy_row(n, &value);
    return value;
  }

  [[nodiscard]] Samples select(std::span<const Index> rows) const {
    return {inputs.select(rows), targets.select(rows),
            weights.rows() > 0 ? weights.select(rows) : weights};
  }
};

class Design {
 public:
  Design(const GaussianUnits<double>& units, const Samples& samples)
      : units_(units), samples_(samples) {}

  [[nodiscard]] Index rows() const { return samples_.size(); }
  /// The units and the bias.
  [[nodiscard]] Index unknowns() const { return units_.size() + 1; }
  [[nodiscard]] Index outputs() const { return samples_.targets.columns(); }
  [[nodiscard]] Index columns() const { return unknowns() + outputs(); }
  /// Rows are written in whole blocks of units. The spare columns get zeros.
  [[nodiscard]] Index padded_columns() const {
    return round_up(columns(), GaussianUnits<double>::block);
  }

  /// Writes rows `part`, with entry (r, c) at place(r, c). Columns within a vector must be
  /// adjacent.
  template <class Place>
  void write(Range part, const Place& place) const {
    using V = kernels::Vector<double>;
    Matrix<double> z(part.size(), units_.inputs());
    std::vector<double> roots(part.size());
    for (Index r = 0; r < part.size(); ++r) {
      units_.scaling().read(samples_.inputs, part.begin + r, &z(r, 0));
      roots[r] = std::sqrt(samples_.weight(part.begin + r));
    }
    for (Index b = 0; b < units_.blocks(); ++b) {
      for (Index r = 0; r < part.size(); ++r) {
        units_.visit_block(&z(r, 0), b, [&](Index first, V phi) {
          (phi * V::all(roots[r])).store(place(r, first));
        });
      }
    }
    std::vector<double> rest(padded_columns() - units_.size());
    rest[0] = 1;
    for (Index r = 0; r < part.size(); ++r) {
      samples_.targets.copy_row(part.begin + r, &rest[1]);
      for (Index c = 0; c < std::ssize(rest); ++c)
        *place(r, units_.size() + c) = roots[r] * rest[c];
    }
  }

  /// Calls work(range, state) on slices of the rows that depend on their number alone. Each thread
  /// has one State, and take(states) gets them in order after each wave.
  template <class State, class Work, class Take>
  void for_each_slice(Index least_rows, int threads, const Work& work, const Take& take) const {
    const Index slices =
        std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(rows() / least_rows, 1, 64)));
    std::vector<State> states(std::min<Index>(threads, slices));
    for (Index first = 0; first < slices; first += std::ssize(states)) {
      const Index count = std::min(std::ssize(states), slices - first);
      parallel_for(count, threads,
                   [&](Index s, int) { work(split(rows(), slices, first + s), states[s]); });
      take(std::span(states).first(count));
    }
  }

 private:
  const GaussianUnits<double>& units_;
  const Samples& samples_;
};

}  // namespace bifolio::rbf
