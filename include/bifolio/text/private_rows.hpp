// What makes skip-gram reproducible. In each round a fixed number of lanes train on private copies
// of the rows they need, and then their changes are added to the shared table in lane order.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "bifolio/text/row_merging.hpp"
#include "bifolio/text/window_trainer.hpp"

namespace bifolio::text {

class PrivateRows {
 public:
  static constexpr Index lanes = 16;

  PrivateRows(Index rows, Index row_size, int threads)
      : row_size_(row_size),
        ahead_(1 + 640 / row_size),
        slots_(std::min<Index>(threads, max_threads)),
        last_copies_(shards * ceil_div(rows, shards), -1) {}

  /// Trains a drawn chunk on lane `lane`'s own copies. The table is only read.
  LossSum train(WindowTrainer& trainer, const float* table, float rate, Index lane, int thread) {
    Lane& own = lanes_[lane];
    WordId* const slots =
        grow(slots_[thread], std::ssize(last_copies_));  // A row's place in `used`, plus 1.
    own.used.clear();
    trainer.renumber([&](WordId row, Index pairs) {
      if (slots[row] == 0) {
        own.used.push_back({row, 0});
        slots[row] = static_cast<WordId>(own.used.size());
      }
      own.used[slots[row] - 1].pairs += static_cast<float>(pairs);
      return slots[row] - 1;
    });

    const Index count = std::ssize(own.used);
    float* const copies = grow(own.values, count * row_size_);
    for (auto& list : own.by_shard) list.clear();
    for (Index i = 0; i < count; ++i) {
      if (i + ahead_ < count) {
        kernels::prefetch<kernels::Access::read>(table + own.used[i + ahead_].row * row_size_,
                                                 row_size_);
        kernels::prefetch(copies + (i + ahead_) * row_size_, row_size_);
      }
      const Use& use = own.used[i];
      std::copy_n(table + use.row * row_size_, row_size_, copies + i * row_size_);
      slots[use.row] = 0;
      own.by_shard[use.row % shards].push_back(static_cast<WordId>(i));
    }
    return trainer.train(copies, rate);
  }

  /// Adds the changes of the first `active` lanes to the table.
  void merge(float* table, float rate, Index active, int threads) {
    parallel_for(shards, threads, [&](Index shard, int) {
      // Copies of one row are chained, so that the row is read and written once.
      WordId* const last = &last_copies_[shard * (std::ssize(last_copies_) / shards)];
      auto& [copies, rows] = shards_[shard];
      copies.clear();
      rows.clear();
      for (Lane& lane : std::span(lanes_).first(active)) {
        for (const WordId i : lane.by_shard[shard]) {
          const auto [row, pairs] = lane.used[i];
          const WordId previous =
              std::exchange(last[row / shards], static_cast<WordId>(copies.size()));
          if (previous < 0) rows.push_back(row);
          copies.push_back({{&lane.values[i * row_size_], pairs}, previous});
        }
      }
      for (Index r = 0; r < std::ssize(rows); ++r) {
        const WordId soon = rows[std::min(r + ahead_, std::ssize(rows) - 1)];
        kernels::prefetch(table + soon * row_size_, row_size_);
        for (WordId c = last[soon / shards]; c >= 0; c = copies[c].previous) {
          kernels::prefetch<kernels::Access::read>(copies[c].copy.values, row_size_);
        }
        std::array<RowCopy, lanes> chain;
        std::size_t count = 0;
        for (WordId c = std::exchange(last[rows[r] / shards], -1); c >= 0; c = copies[c].previous)
          chain[count++] = copies[c].copy;
        merge_copies(std::span(chain).first(count), rate, row_size_, table + rows[r] * row_size_);
      }
    });
  }

 private:
  static constexpr Index shards = 64;

  struct Use {
    WordId row;
    float pairs;
  };
  struct Lane {
    std::vector<Use> used;
    std::array<std::vector<WordId>, shards> by_shard;
    Buffer<float> values;
  };
  struct ChainedCopy {
    RowCopy copy;
    WordId previous;
  };
  struct alignas(64) Shard {
    std::vector<ChainedCopy> copies;
    std::vector<WordId> rows;
  };

  Index row_size_;
  Index ahead_;  // Rows on their way, often from another core: about 40 cache lines.
  std::vector<std::vector<WordId>> slots_;  // One per thread.
  std::array<Lane, lanes> lanes_;
  std::vector<WordId> last_copies_;  // For each row, shard by shard.
  std::array<Shard, shards> shards_;
};

}  // namespace bifolio::text
