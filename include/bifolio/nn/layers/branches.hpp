// Several chains of layers that read the same input. Their outputs are joined along the channels.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "bifolio/nn/chain.hpp"

namespace bifolio::nn {

template <class T = float>
class Branches : public Module<T> {
 public:
  /// Adds one branch made of these layers. With none, the branch passes its input through.
  template <class... Layers>
  Branches& add(Layers... layers) {
    Chain<T> chain;
    (chain.push(std::move(layers)), ...);
    return add_chain(std::move(chain));
  }

  Branches& add_chain(Chain<T> chain) {
    chains_.push_back(std::move(chain));
    return *this;
  }

  [[nodiscard]] std::span<Chain<T>> chains() { return span_of(chains_); }
  [[nodiscard]] std::span<const Chain<T>> chains() const { return span_of(chains_); }

  [[nodiscard, gnu::cold]] Description describe() const override {
    Description description{"branches"};
    for (const Chain<T>& chain : chains_) description.branches.push_back(chain.describe());
    return description;
  }

  void initialise(Random& random) override {
    for (Chain<T>& chain : chains_) {
      for (Index i = 0; i < chain.size(); ++i) chain[i].initialise(random);
    }
  }

 protected:
  Shape build(Shape input) override {
    require_at_least("the number of branches", std::ssize(chains_), 1);
    Shape joined{.channels = 0};
    for (Index b = 0; b < std::ssize(chains_); ++b) {
      with_context(concat("branch ", b), [&] {
        const Shape output = chains_[b].connect(input);
        require(b == 0 || output.extent() == joined.extent(), "the output", output,
                "have the height and width of the first branch, ", joined.extent());
        joined = {output.height, output.width, joined.channels + output.channels};
      });
    }
    return joined;
  }

 private:
  std::vector<Chain<T>> chains_;
};

/// Copies one branch's output to its channels of the joined map.
template <class T>
class JoinBranch : public Operation<T> {
 public:
  JoinBranch(Shape joined, Range channels) : joined_(joined), channels_(channels) {}

  void forward(Forward<T>& pass) const override {
    // A joined row is real if it is in every branch.
    for (Index n = 0; pass.input_rows != nullptr && n < pass.samples(); ++n) {
      const Index so_far = channels_.begin == 0 ? joined_.height : pass.output_rows[n];
      pass.output_rows[n] = std::min(so_far, pass.input_rows[n]);
    }
    for_each_pixel(pass, [&](Index branch, Index joined) {
      std::copy_n(pass.input.data() + branch, channels_.size(), pass.output.data() + joined);
    });
  }

  // dx = this branch's channels of dy
  void backward(Backward<T>& pass) const override {
    for_each_pixel(pass, [&](Index branch, Index joined) {
      std::copy_n(pass.output_gradient.data() + joined, channels_.size(),
                  pass.input_gradient.data() + branch);
    });
  }

 private:
  template <class Pass, class Body>
  void for_each_pixel(const Pass& pass, const Body& body) const {
    const Index cycles = 10 + channels_.size() / 4;
    parallel_ranges(pass.samples() * joined_.pixels(), cycles, pass.threads, [&](Range pixels) {
      for (Index p = pixels.begin; p < pixels.end; ++p) {
        body(p * channels_.size(), p * joined_.channels + channels_.begin);
      }
    });
  }

  Shape joined_;
  Range channels_;
};

}  // namespace bifolio::nn
