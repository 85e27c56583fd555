// The tuned kernels against the plain loops, on random shapes that reach every tile edge.
#include <bifolio/nn.hpp>
#include <set>

#include "support/checks.hpp"
#include "support/plain_loops.hpp"

using namespace bifolio;
using namespace bifolio::test;

namespace {

Extent random_extent(Random& random, Index low, Index high) {
  return {random_between(random, low, high), random_between(random, low, high)};
}

Index random_channels(Random& random) {
  constexpr std::array counts{1, 2, 3, 5, 8, 15, 16, 17, 31, 32, 33, 48, 50, 64, 65, 100};
  return counts[random.below(counts.size())];
}

Sliding random_convolution(Random& random) {
  Sliding w{{},
            random_extent(random, 1, 4),
            random_extent(random, 1, 3),
            random_extent(random, 0, 3),
            random_extent(random, 1, 2)};
  if (random.below(3) == 0) w = {{}, {3, 3}, {1, 1}, random_extent(random, 0, 1)};
  const Extent spare = random_extent(random, 0, 9);
  w.input = {(w.kernel.height - 1) * w.dilation.height + 1 + spare.height,
             (w.kernel.width - 1) * w.dilation.width + 1 + spare.width, random_channels(random)};
  return w;
}

Sliding random_pool(Shape input, Random& random) {
  const Extent window{random_between(random, 1, std::min<Index>(input.height, 4)),
                      random_between(random, 1, std::min<Index>(input.width, 4))};
  return {input,
          window,
          random.below(2) == 0 ? window : random_extent(random, 1, 3),
          {random.below(window.height / 2 + 1), random.below(window.width / 2 + 1)}};
}

nn::PoolOptions options_of(const Sliding& pool) {
  return {pool.kernel, pool.stride, {pool.padding.height, pool.padding.width}};
}

// Eighths are exact in float, and so are short sums of their products. Ties and signs then come out
// the same in both precisions, except through Winograd's transforms.
Values random_eighths(Index count, Random& random) {
  Values values(count);
  for (double& value : values) value = static_cast<double>(random_between(random, -8, 8)) / 8;
  return values;
}

template <class T>
Extent winograd_points_of(const nn::Sequential<T>& net) {
  return kernels::winograd_points<T>(
      net.layers().template find<nn::Linear<T>>(0)->window().folded());
}

// Gives no gradient to a maximum that is zero, or that its window holds twice.
void leave_out_ties(const Sliding& pool, const Values& z, const Values& maxima, Values& dy) {
  const Index channels = pool.input.channels;
  std::vector<int> holders(dy.size());
  pool.for_each_tap(std::ssize(z) / pool.input.size(), [&](Index out, Index, Index in) {
    for (Index c = 0; c < channels; ++c)
      holders[out * channels + c] += z[in * channels + c] == maxima[out * channels + c];
  });
  for (std::size_t i = 0; i < dy.size(); ++i) dy[i] *= holders[i] == 1 && maxima[i] != 0 ? 1 : 0;
}

// Returns the points of Winograd's method along each axis; 1×1 for direct convolution.
template <class T>
Extent check_block(const Sliding& window, Index filters, Index samples, bool pooled,
                   Random& random) {
  INFO(concat(window.input, " kernel ", window.kernel, " stride ", window.stride, " padding ",
              window.padding, " dilation ", window.dilation, " filters ", filters, " samples ",
              samples));
  const PlainConvolution plain{
      window, filters,
      random_eighths(filters * window.input.channels * window.kernel.area(), random),
      random_eighths(filters, random)};
  nn::Sequential<T> net(window.input);
  net.add(nn::Conv2d<T>({filters,
                         window.kernel,
                         window.stride,
                         {window.padding.height, window.padding.width},
                         window.dilation}));
  net.parameter("0.weight").assign(std::vector<T>(plain.weights.begin(), plain.weights.end()));
  net.parameter("0.bias").assign(std::vector<T>(plain.bias.begin(), plain.bias.end()));
  const Sliding pool = pooled ? random_pool(net.output_shape(), random)
                              : Sliding{net.output_shape(), {1, 1}, {1, 1}, {0, 0}};
  const bool relu = random.below(3) > 0;
  const bool dropout = relu && random.below(2) == 0;
  if (relu) net.add(nn::Relu<T>());
  if (pooled) net.add(nn::MaxPool2d<T>(options_of(pool)));
  if (dropout) net.add(nn::Dropout<T>(0.5));

  const Values x = random_eighths(samples * window.input.size(), random);
  const PlainMaxPool maxima(pool, plain.forward(x));
  Values y = maxima.y;
  for (double& value : y) value = relu ? std::max(value, 0.0) : value;
  CHECK(relative_error(flat(net.predict(x)), y) < tolerance<T>);

  nn::Backpropagation<T> passes(net, net.layers().size(), 3);
  const std::vector<T> trained = flat(passes.forward(x, true, random));
  Values dy = random_values<double>(std::ssize(y), random);
  if (winograd_points_of(net).area() > 1) leave_out_ties(pool, plain.forward(x), maxima.y, dy);
  std::ranges::copy(dy, passes.output_gradient().data());
  passes.backward(true);
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double kept = dropout ? 2.0 * (trained[i] != 0) : 1;
    dy[i] *= relu && y[i] == 0 ? 0 : kept;
    y[i] *= kept;
  }
  const auto expected = plain.backward(x, maxima.backward(dy));
  CHECK(relative_error(trained, y) < tolerance<T>);
  CHECK(relative_error(flat(passes.input_gradient()), expected.dx) < tolerance<T>);
  CHECK(relative_error(net.parameter("0.weight").unpack(passes.gradients()[0]), expected.dw) <
        tolerance<T>);
  CHECK(relative_error(net.parameter("0.bias").unpack(passes.gradients()[1]), expected.dbias) <
        10 * tolerance<T>);
  return winograd_points_of(net);
}

}  // namespace

TEST_CASE_TEMPLATE("convolution and its gradients", T, float, double) {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const Sliding window = random_convolution(random);
    const Index filters = random_channels(random);
    check_block<T>(window, filters, random_between(random, 1, 9), false, random);
  }
}

TEST_CASE_TEMPLATE("convolution fused with a max-pool, on the sparse and the dense path", T, float,
                   double) {
  Random random(2);
  for (int trial = 0; trial < 250; ++trial) {
    const Sliding window = random_convolution(random);
    const Index filters = random_channels(random);
    check_block<T>(window, filters, random_between(random, 1, 9), true, random);
  }
}

TEST_CASE_TEMPLATE("Winograd's method, at every size of tile", T, float, double) {
  Random random(8);
  std::set<Index> sizes;
  for (int trial = 0; trial < 60; ++trial) {
    const bool square = trial % 2 == 0;
    const Extent kernel{random_between(random, 2, 5), square ? random_between(random, 2, 5) : 1};
    const Extent spare = random_extent(random, 1, 11);
    const Shape input{kernel.height + spare.height, kernel.width + spare.width - 1,
                      random_between(random, 60, 90)};
    const Extent padding{random.below(trial % 10 == 0 ? 8 : 3), square ? random.below(3) : 0};
    sizes.insert(check_block<T>({input, kernel, {1, 1}, padding}, random_between(random, 30, 80),
                                random_between(random, 1, 4), trial % 3 == 0, random)
                     .area());
  }
  // With narrow vectors, only maps this small choose four points.
  for (const Extent kernel : {Extent{2, 1}, Extent{2, 2}}) {
    sizes.insert(check_block<T>({{4, 4, 40}, kernel, {1, 1}, {0, 0}}, 40, 3, false, random).area());
  }
  for (const Index size : {4, 6, 16, 36}) CHECK(sizes.contains(size));
}

TEST_CASE("sizes at which the kernels work in blocks") {
  Random random(3);
  for (const bool pooled : {false, true, true, true}) {
    check_block<float>({{70, 60, 16}, {3, 3}, {1, 1}, {1, 1}}, 8, 3, pooled,
                       random);  // A large map.
    check_block<float>({{6, 6, 200}, {3, 3}, {1, 1}, {1, 1}}, 20, 2, pooled,
                       random);  // Many terms.
    check_block<float>({{7, 7, 17}, {3, 3}, {1, 1}, {1, 1}}, 20, 210, pooled,
                       random);  // Many samples.
    check_block<float>({{9, 30, 1}, {3, 30}, {1, 1}, {0, 0}}, 70, 20, pooled, random);  // Words.
    check_block<float>({{12, 12, 16}, {7, 7}, {1, 1}, {3, 3}}, 9, 2, pooled, random);  // Many taps.
  }
}

TEST_CASE_TEMPLATE("a dense layer is a matrix product", T, float, double) {
  Random random(4);
  for (const Index units : {1, 7, 64, 300}) {
    for (const Index samples : {1, 13, 200}) {
      check_block<T>({{1, 1, random_between(random, 1, 1500)}, {1, 1}, {1, 1}, {0, 0}}, units,
                     samples, false, random);
    }
  }
}

TEST_CASE_TEMPLATE("pooling layers", T, float, double) {
  Random random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const Extent extent = random_extent(random, 1, 9);
    const Sliding pool =
        random_pool({extent.height, extent.width, random_channels(random)}, random);
    const Values x = random_eighths(3 * pool.input.size(), random);
    nn::Sequential<T> average(pool.input);
    average.add(nn::AveragePool2d<T>(options_of(pool)));
    CHECK(relative_error(flat(average.predict(x)), plain_average_pool(pool, x)) < tolerance<T>);

    nn::Sequential<T> maximum(pool.input);
    maximum.add(nn::MaxPool2d<T>(options_of(pool)));
    const PlainMaxPool plain(pool, x);
    nn::Backpropagation<T> passes(maximum, 1, 2);
    CHECK(relative_error(flat(passes.forward(x, true, random)), plain.y) == 0);
    const Values dy = random_eighths(std::ssize(plain.y), random);
    std::ranges::copy(dy, passes.output_gradient().data());
    passes.backward(true);
    CHECK(relative_error(flat(passes.input_gradient()), plain.backward(dy)) == 0);
  }
}

TEST_CASE_TEMPLATE("softmax and activations", T, float, double) {
  Random random(6);
  for (Index count = 1; count < 70; ++count) {
    const Values x = random_values<double>(count, random, -8, 8);
    const auto check = [&](const auto& layer, const Values& expected) {
      nn::Sequential<T> net({.channels = count});
      CHECK(relative_error(flat(net.add(layer).predict(x)), expected) < tolerance<T>);
    };
    const auto each = [&](auto function) {
      Values y = x;
      std::ranges::transform(y, y.begin(), function);
      return y;
    };
    check(nn::Softmax<T>(), plain_softmax(x));
    check(nn::Relu<T>(), each([](double v) { return std::max(v, 0.0); }));
    check(nn::Tanh<T>(), each([](double v) { return std::tanh(v); }));
    check(nn::Sigmoid<T>(), each([](double v) { return 1 / (1 + std::exp(-v)); }));
  }
}

TEST_CASE_TEMPLATE("the vector exponential is right to a few roundings", T, float, double) {
  using V = kernels::Vector<T>;
  Random random(9);
  const double range = sizeof(T) == 4 ? 80 : 700;
  double worst = 0;
  for (const T x : random_values<T>(20'000, random, -range, range)) {
    std::array<T, V::size> y{};
    exp(V::all(x)).store(y.data());
    worst = std::max(worst, std::abs(y[0] / std::exp(static_cast<double>(x)) - 1));
  }
  CHECK(worst < 4 * std::numeric_limits<T>::epsilon());
}

TEST_CASE("dropout keeps the right share, independently from place to place and key to key") {
  const Eigen::ArrayXf ones = Eigen::ArrayXf::Ones(200'000);
  const Index n = ones.size();
  Random random(7);
  for (const double rate : {0.1, 0.5, 0.9}) {
    Eigen::ArrayXf a(n);
    Eigen::ArrayXf b(n);
    kernels::dropout(ones.data(), n, rate, random.bits(), a.data());
    kernels::dropout(ones.data(), n, rate, random.bits(), b.data());
    const auto correlation = [&](const auto& u, const auto& v) {
      return ((u - 1) * (v - 1)).mean() * (1 - rate) / rate;
    };
    CHECK(std::abs((a == 0).cast<double>().mean() - rate) < 0.005);
    CHECK(a.maxCoeff() == doctest::Approx(1 / (1 - rate)));
    CHECK(std::abs(correlation(a, b)) < 0.01);
    for (const Index lag : {1, 16, 64})
      CHECK(std::abs(correlation(a.head(n - lag), a.tail(n - lag))) < 0.01);
  }
}
