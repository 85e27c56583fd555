// Counts the calls to glibc's allocator during prediction. There must be none.
#include <atomic>
#include <bifolio/models/colour_cnn.hpp>
#include <bifolio/nn.hpp>
#include <bifolio/rbf/network.hpp>
#include <cerrno>
#include <cstddef>
#include <iostream>
#include <vector>

namespace {
std::atomic<long> allocations;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*): these are glibc's names.
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t n, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(n, size);
}
void* realloc(void* old, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(old, size);
}
void* memalign(std::size_t to, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(to, size);
}
void* aligned_alloc(std::size_t to, std::size_t size) noexcept { return memalign(to, size); }
int posix_memalign(void** out, std::size_t to, std::size_t size) noexcept {
  *out = memalign(to, size);
  return *out != nullptr ? 0 : ENOMEM;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-*)

namespace {

using namespace bifolio;

template <class Element>
bool predicts_without_allocating(const nn::Sequential<float>& net, Index max_batch) {
  const long at_start = allocations;
  auto workspace = net.make_workspace({.max_batch = max_batch});
  bool passed = allocations > at_start;  // The counter works.
  for (const Index batch : {max_batch, Index{1}, 2 * max_batch + 1}) {
    const std::vector<Element> inputs(batch * net.input_shape().size(), 1);
    Matrix<float> outputs(batch, net.output_shape().size());
    const long before = allocations;
    net.predict(inputs, outputs, workspace);
    const long made = allocations - before;
    std::cout << "batch " << batch << ": " << made << " allocations\n";
    passed = passed && made == 0;
  }
  return passed;
}

}  // namespace

int main() {
  const auto images = models::colour_cnn({28, 28, 3}, 10);
  nn::Branches branches;
  for (const Index words : {3, 4, 5}) {
    branches.add(nn::Conv2d({.filters = 100, .kernel = {words, 300}}), nn::Tanh(),
                 nn::MaxOverTime());
  }
  nn::Sequential<float> texts({.height = 56});
  texts.add(nn::Embedding({.words = 1000, .dimensions = 300, .padding_id = 0})).add(branches);
  texts.add(nn::Dense(2)).add(nn::Softmax());

  const rbf::Network<float> radial({rbf::InputScaling<float>::none(18),
                                    Matrix<float>::Random(1000, 18), Eigen::VectorXf::Ones(1000)},
                                   Matrix<float>::Random(1000, 4), Eigen::RowVectorXf::Zero(4));
  auto workspace = radial.make_workspace();
  const Matrix<float> points = Matrix<float>::Random(50, 18);
  std::vector<float> answers(200);
  const long before = allocations;
  radial.predict(points, answers, workspace);

  const bool passed = allocations == before && predicts_without_allocating<float>(images, 1) &&
                      predicts_without_allocating<std::uint8_t>(images, 64) &&
                      predicts_without_allocating<int>(texts, 50);
  return passed ? 0 : 1;
}
