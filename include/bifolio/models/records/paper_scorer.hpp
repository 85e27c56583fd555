// The model of Guo Limin (2017): one network names the top class, and that class's own network
// names the finest class within it.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "bifolio/models/records/scores.hpp"
#include "bifolio/models/records/word_ids.hpp"
#include "bifolio/nn/layers.hpp"
#include "bifolio/nn/sequential.hpp"

namespace bifolio::models {

inline constexpr std::string_view unknown_class = "unknown";

/// What follows the word vectors: one convolution over pairs of words, three over pairs of rows,
/// and a dense layer. The paper leaves open the filters (64), the activation (ReLU) and dropout
/// (0.5).
inline void add_title_layers(nn::Sequential<float>& net, Index classes) {
  for (int layer = 0; layer < 4; ++layer) {
    net.add(nn::Conv2d({.filters = 64, .kernel = {2, net.output_shape().width}})).add(nn::Relu());
  }
  net.add(nn::Flatten()).add(nn::Dropout(0.5)).add(nn::Dense(classes)).add(nn::Softmax());
}

struct PaperScorer {
  text::Vocabulary vocabulary;
  nn::Sequential<float> top;
  /// One for each top class; empty where that class has a single leaf. They read the word vectors
  /// that `top` has, so those are stored once.
  std::vector<std::optional<nn::Sequential<float>>> within;

  [[nodiscard]] const nn::Parameter<float>& vectors() const {
    return top.layers()[0].parameters()[0];
  }

  void check(const ClassTree& tree) const {
    bool fits = top.layers().find<nn::Embedding<float>>(0) != nullptr &&
                vectors().shape()[0] == vocabulary.size() + 1 &&
                top.output_shape().size() == tree.nodes_at(0).end &&
                std::ssize(within) == tree.nodes_at(0).end;
    for (Index t = 0; fits && t < std::ssize(within); ++t) {
      const auto& net = within[t];
      fits = (net ? net->output_shape().size() : 1) == tree.leaves_under(t).size() &&
             (!net || net->input_shape() == top.layers()[0].output_shape());
    }
    if (!fits) fail("the networks do not fit the classes");
  }

  [[nodiscard]] std::vector<Scores> score(const ClassTree& tree, const TokenisedRows& records,
                                          bool explain) const {
    const Index length = top.input_shape().size();
    Matrix<std::int32_t> ids(records.size(), length);
    Matrix<Index> sources(records.size(), length);
    std::vector<Scores> all(records.size());
    for (Index n = 0; n < records.size(); ++n) {
      all[n].has_evidence =
          encode_words(vocabulary, records[n], row_of(ids, n), &sources(n, 0)) > 0;
    }
    const Matrix<float> tops = top.predict(ids, 1);
    std::vector<std::optional<nn::Workspace<float>>> workspaces(within.size());
    for (Index n = 0; n < records.size(); ++n) {
      Index best = 0;
      const float p_top = tops.row(n).maxCoeff(&best);
      const Range leaves = tree.leaves_under(best);
      const auto p_within = [&](const Matrix<std::int32_t>& rows) {
        Matrix<float> p = Matrix<float>::Ones(rows.rows(), leaves.size());
        auto& workspace = workspaces[best];
        if (const auto& net = within[best]) {
          if (!workspace) workspace = net->make_workspace({.max_batch = 1});
          net->predict(look_up(rows), p, *workspace);
        }
        return p;
      };
      const Matrix<float> p = p_within(ids.row(n));
      for (Index c = 0; c < leaves.size(); ++c)
        all[n].candidates.push_back({static_cast<std::int32_t>(leaves.begin + c), p_top * p(c)});
      all[n].sort();
      if (!explain) continue;

      // A word's credit is how far the answer's probability falls without it.
      Matrix<std::int32_t> without = ids.row(n).replicate(length, 1);
      without.diagonal().setZero();
      const Candidate answer = all[n].candidates[0];
      const Eigen::VectorXf left =
          top.predict(without, 1)
              .col(best)
              .cwiseProduct(p_within(without).col(answer.leaf - leaves.begin));
      std::vector<float> credits(records[n].size());
      for (Index t = 0; t < length && ids(n, t) != 0; ++t)
        credits[sources(n, t)] = answer.probability - left[t];
      all[n].credit(records[n], credits);
    }
    return all;
  }

  /// The word vectors of rows of ids.
  [[nodiscard]] Matrix<float> look_up(const Matrix<std::int32_t>& ids) const {
    const Index size = vectors().row_size();
    Matrix<float> maps(ids.rows(), ids.cols() * size);
    for (Index i = 0; i < ids.size(); ++i)
      std::copy_n(vectors().data() + ids(i) * size, size, maps.data() + i * size);
    return maps;
  }
};

}  // namespace bifolio::models
