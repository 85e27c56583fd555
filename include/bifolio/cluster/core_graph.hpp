// DBSCAN's second pass: core points within eps of each other are in one cluster.
//
// A leaf's core points first fall into connected groups. Cells are then joined from the bottom up.
// Two cells that are each one piece, and the same piece, are never opened, so dense data takes
// linear time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bifolio/cluster/disjoint_sets.hpp"
#include "bifolio/cluster/neighbourhoods.hpp"

namespace bifolio::cluster {

/// The connected groups of each leaf's core points, numbered leaf by leaf.
struct CoreGroups {
  std::vector<LaneSet> members;
  std::vector<std::int32_t> starts;

  CoreGroups(const Neighbourhoods& space, const std::vector<LaneSet>& core, int threads)
      : starts(core.size() + 1) {
    const auto find = [&](Range leaves) {
      std::vector<LaneSet> found;
      for (Index leaf = leaves.begin; leaf < leaves.end; ++leaf) {
        const BlockDistances distances(space.tree, leaf);
        for (LaneSet left = core[leaf]; left != 0; ++starts[leaf + 1]) {
          const LaneSet before = left;
          for (LaneSet edge = left & -left; edge != 0 && (left &= ~edge) != 0;)
            edge = space.reach(distances, leaf, edge) & left;
          found.push_back(before & ~left);
        }
      }
      return found;
    };
    parallel_in_order(std::ssize(core), 2048, threads, find, [&](const auto& found) {
      members.insert(members.end(), found.begin(), found.end());
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }
};

class CoreGraph {
 public:
  CoreGraph(const Neighbourhoods& space, const std::vector<LaneSet>& core, const CoreGroups& groups,
            int threads)
      : space_(space),
        tree_(space.tree),
        core_(core),
        groups_(groups),
        sets_(std::ssize(groups.members)),
        pieces_(tree_.nodes(), several) {
    const std::vector<Index>& branches = tree_.branches();
    parallel_for(std::ssize(branches), threads, [&](Index b, int) {
      for (Index node = branches[b] + tree_[branches[b]].size - 1; node >= branches[b]; --node)
        connect(node);
    });
    parallel_for(std::ssize(branches), threads, [&](Index a, int) {
      for (Index b = a + 1; b < std::ssize(branches); ++b) join(branches[a], branches[b]);
    });
  }

  /// The lowest group of a group's cluster.
  std::int32_t root(std::int32_t group) { return sets_.find(group); }

 private:
  // What pieces_ holds for a node, if not one of its groups that stands for all of them.
  static constexpr std::int32_t none = -1;
  static constexpr std::int32_t several = -2;

  std::int32_t merged(std::int32_t a, std::int32_t b) {
    if (a == none || b == none) return a == none ? b : a;
    return a >= 0 && b >= 0 && root(a) == root(b) ? a : several;
  }

  std::int32_t piece(Index node) {
    return std::atomic_ref(pieces_[node]).load(std::memory_order_relaxed);
  }

  // Groups that were apart may since have been joined through other cells.
  std::int32_t refresh(Index node) {
    std::int32_t now = none;
    if (tree_[node].size > 1) {
      now = merged(piece(node + 1), piece(tree_.second_child(node)));
    } else {
      for (auto g = groups_.starts[tree_[node].leaf]; g < groups_.starts[tree_[node].leaf + 1]; ++g)
        now = merged(now, g);
    }
    if (now != several) std::atomic_ref(pieces_[node]).store(now, std::memory_order_relaxed);
    return now;
  }

  void connect(Index node) {
    if (tree_[node].size > 1) join(node + 1, tree_.second_child(node));
    refresh(node);
  }

  void join(Index a, Index b) {
    const std::int32_t first = piece(a);
    const std::int32_t second = piece(b);
    if (merged(first, second) != several || first == none || second == none) return;
    if (tree_[a].size < tree_[b].size) std::swap(a, b);
    if (space_.box_pays(a) &&
        boxes_apart(tree_.box(a), tree_.box(b), tree_.dimensions(), space_.limit))
      return;
    if (tree_[a].size == 1) {
      join_leaves(tree_[a].leaf, tree_[b].leaf);
      if (piece(b) == several) refresh(b);
    } else {
      join(a + 1, b);
      join(tree_.second_child(a), b);
    }
    if (piece(a) == several) refresh(a);
  }

  void join_leaves(Index a, Index b) {
    const LaneSet near = space_.near(BlockDistances(tree_, a), tree_.node_of(b)) & core_[a];
    if (near == 0) return;
    const LaneSet others = space_.screen.pass(a, near, b, core_[b]);
    if (others == 0) return;
    for (std::int32_t theirs = groups_.starts[b]; theirs < groups_.starts[b + 1]; ++theirs) {
      LaneSet reached =
          near & space_.reach(BlockDistances(tree_, a), b, groups_.members[theirs] & others);
      for (std::int32_t ours = groups_.starts[a]; reached != 0;
           reached &= ~groups_.members[ours++]) {
        if ((reached & groups_.members[ours]) != 0) sets_.unite(ours, theirs);
      }
    }
  }

  const Neighbourhoods& space_;
  const PointTree& tree_;
  const std::vector<LaneSet>& core_;
  const CoreGroups& groups_;
  DisjointSets sets_;
  std::vector<std::int32_t> pieces_;
};

}  // namespace bifolio::cluster
