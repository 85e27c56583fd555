// The machine's peak: float multiply-adds that never leave the registers, on every thread.
#include <array>
#include <bifolio/kernels/vector.hpp>
#include <vector>

#include "setup.hpp"

namespace {

using namespace bifolio;
using V = kernels::Vector<float>;

constexpr Index chains = 12;
constexpr Index rounds = 100'000;

// Each chain is x ← x / 2 + 1, which settles at 2.
float settle(float start) {
  std::array<V, chains> x;
  BIFOLIO_UNROLL
  for (Index k = 0; k < chains; ++k) x[k] = V::all(start + static_cast<float>(k));
  for (Index round = 0; round < rounds; ++round) {
    BIFOLIO_UNROLL
    for (Index k = 0; k < chains; ++k) x[k] = multiply_add(x[k], V::all(0.5), V::all(1));
  }
  BIFOLIO_UNROLL
  for (Index k = 1; k < chains; ++k) x[0] = x[0] + x[k];
  return x[0].sum() / (chains * V::size);
}

void arithmetic(benchmark::State& state) {
  const int threads = resolve_threads(0);
  std::vector<float> ends(Index{16} * threads);
  bench::repeat(state, [&] {
    parallel_for(std::ssize(ends), threads,
                 [&](Index task, int) { ends[task] = settle(static_cast<float>(task)); });
  });
  if (std::abs(ends.back() - 2) > 1e-3) fail("the chains did not settle");
  state.SetItemsProcessed(state.iterations() * std::ssize(ends) * rounds * chains * V::size * 2);
}

[[maybe_unused]] const bool registered = (bench::add("arithmetic", arithmetic), true);

}  // namespace
