#!/usr/bin/env bash
# Times the compilation of one training program on bifolio and on mlpack, and measures a program that only
# predicts. Usage: compile_time.sh MLPACK_PREFIX    (micromamba create -p PREFIX -c conda-forge mlpack=4.7)
# Needs: ./run install hyperfine libcereal-dev
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
mlpack=$(realpath "$1")
"$root/run" install libcereal-dev hyperfine
cd "$(mktemp -d)"

cat > ours.cpp <<'END'
#include <bifolio/models/colour_cnn.hpp>
#include <bifolio/nn.hpp>
int main() {
  auto net = bifolio::models::colour_cnn({28, 28, 3}, 10);
  const bifolio::Matrix<float> x = bifolio::Matrix<float>::Random(64, 28 * 28 * 3);
  bifolio::nn::fit(net, x, std::vector<int>(64), bifolio::nn::Sgd{1e-4});
}
END
cat > theirs.cpp <<'END'
#include <mlpack.hpp>
using namespace mlpack;
int main() {
  FFN<NegativeLogLikelihoodType<arma::fmat>, RandomInitialization, arma::fmat> net;
  for (const size_t filters : {64, 128, 256}) {
    net.Add<Convolution>(filters, 3, 3, 1, 1, 1, 1);
    net.Add<ReLU>();
    net.Add<MaxPooling>(2, 2, 2, 2);
    net.Add<Dropout>(0.5);
  }
  for (const size_t units : {128, 64, 32}) {
    net.Add<Linear>(units);
    net.Add<ReLU>();
  }
  net.Add<Linear>(10);
  net.Add<LogSoftMax>();
  net.InputDimensions() = {28, 28, 3};
  ens::StandardSGD optimiser(1e-4, 64, 640);
  net.Train(arma::fmat(28 * 28 * 3, 64, arma::fill::randu), arma::fmat(1, 64, arma::fill::zeros), optimiser);
}
END
cat > predict.cpp <<'END'
#include <bifolio/io/model_file.hpp>
int main(int, char** argv) {
  const auto net = bifolio::io::load(argv[1]);
  return net.predict(std::vector<float>(net.input_shape().size(), 0.5F)).sum() > 0 ? 0 : 1;
}
END
cat > save.cpp <<'END'
#include <bifolio/io/model_file.hpp>
#include <bifolio/models/colour_cnn.hpp>
int main() { bifolio::io::save("model", bifolio::models::colour_cnn({28, 28, 3}, 10)); }
END

flags="-std=c++20 -O3 -march=native -fopenmp -w"
ours="g++ $flags -I$root/include -I/usr/include/eigen3"
hyperfine --runs 3 -n bifolio "$ours -c ours.cpp" -n mlpack "g++ $flags -I$mlpack/include -c theirs.cpp"
$ours -O0 save.cpp -o save &
$ours -s predict.cpp -o predict
wait
./save
echo "A program that only predicts has $(($(stat -c %s predict) / 1024)) KiB"
hyperfine -N --runs 20 -n "from start to first answer" "./predict model"
