#include <bifolio/models/recolouring_hook.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/image_file.hpp"

using namespace bifolio;
using namespace bifolio::test;
using image::Finding;
using image::Image;
using image::Rgb;

namespace {

constexpr Rgb green{20, 180, 20};
constexpr Rgb red{220, 30, 40};
constexpr Rgb blue{0, 0, 255};

// cover(y, x) is the object's share of each pixel.
template <class Cover>
Image drawn(Rgb background, Rgb object, const Cover& cover, Index side = 40, double noise = 0) {
  Image picture{{side, side, 3}, {}};
  Random random(1);
  for (Index p = 0; p < side * side; ++p) {
    const Index row = p / side;
    const double share =
        std::clamp<double>(cover(40.0 * static_cast<double>(row) / static_cast<double>(side),
                                 40.0 * static_cast<double>(p % side) / static_cast<double>(side)),
                           0, 1);
    for (int c = 0; c < 3; ++c) {
      picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(
          share * object[c] + (1 - share) * background[c] + random.uniform(-noise, noise))));
    }
  }
  return picture;
}

bool disc(double y, double x) { return std::hypot(y - 20, x - 20) < 11; }

Image painted(Image picture, bool as_paper = false,
              Finding expected = Finding::object_and_background) {
  CHECK(image::recolour(picture.shape, picture.pixels, Random(1),
                        {.as_paper = as_paper, .colours = {blue}}) == expected);
  return picture;
}

int largest_difference(const Image& a, const Image& b) {
  int largest = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    largest = std::max(largest, std::abs(a.pixels[i] - b.pixels[i]));
  return largest;
}

}  // namespace

TEST_CASE("the paper's rule: the odd colour out is the object, and of two the smaller") {
  CHECK(painted(drawn(green, red, disc), true).pixels == drawn(blue, red, disc).pixels);
  // The object is the largest part here, but its colour is farthest from the other two.
  const auto middle = [](double y, double) { return y >= 10 && y < 30; };
  Image three = drawn(green, red, middle);
  for (std::size_t i = 2; i < 1200; i += 3) three.pixels[i] = 120;
  CHECK(painted(three, true).pixels == drawn(blue, red, middle).pixels);
}

TEST_CASE("an object that touches a corner is kept") {
  const auto corner = [](double y, double x) { return y < 22 && x < 22; };
  CHECK(painted(drawn(green, red, corner)).pixels == drawn(blue, red, corner).pixels);
}

TEST_CASE("a blended edge keeps no fringe, inside a hole either") {
  const auto ring = [](double y, double x) {
    return 2 - std::abs(std::hypot(y - 20, x - 20) - 10) / 2;
  };
  CHECK(largest_difference(painted(drawn(green, red, ring)), drawn(blue, red, ring)) <= 4);
  CHECK(largest_difference(painted(drawn(green, red, ring), true), drawn(blue, red, ring)) > 100);
}

TEST_CASE("a noisy background of two colours is found, in a small and a large picture") {
  for (const Index side : {40, 200}) {
    Image picture = drawn(green, red, disc, side, 15);
    const Image upper = drawn({150, 190, 235}, red, disc, side, 15);
    std::copy_n(upper.pixels.begin(), picture.pixels.size() / 2, picture.pixels.begin());
    const image::Matte matte = image::find_background(picture.view());
    const Image truth = drawn({255, 0, 0}, {0, 0, 0}, disc, side);
    Index wrong = 0;
    for (Index p = 0; p < side * side; ++p)
      wrong += std::abs(matte.background.at(p) - truth.pixels[3 * p]) > 127 ? 1 : 0;
    CHECK(wrong < side * side / 100);
  }
}

TEST_CASE("one colour, no cluster and tiny sizes are handled and told apart") {
  const Image flat = drawn(green, green, disc);
  CHECK(painted(flat, false, Finding::no_object).pixels == flat.pixels);
  CHECK(painted(flat, true, Finding::no_object).pixels == drawn(blue, blue, disc).pixels);
  const Image noise = drawn({127, 127, 127}, {127, 127, 127}, disc, 16, 127);
  for (const bool as_paper : {false, true})
    CHECK(painted(noise, as_paper, Finding::no_background).pixels == noise.pixels);
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape{random_between(random, 1, 4),
                      random_between(random, 1, trial % 9 == 0 ? 300 : 9),
                      random_between(random, 1, 4)};
    const auto pixels = random_values<std::uint8_t>(shape.size(), random, 0, 40);
    const auto size = std::ssize(
        image::find_background({shape, pixels}, {.as_paper = trial % 2 == 0}).background);
    CHECK((size == 0 || size == shape.pixels()));
  }
}

TEST_CASE("alpha is kept, and colours hidden under alpha 0 do not vote") {
  const auto with_alpha = [](Rgb background) {
    const Image plain =
        drawn(background, red, [](double y, double x) { return std::hypot(y - 33, x - 20) < 4; });
    Image picture{{40, 40, 4}, {}};
    for (Index p = 0; p < 1600; ++p) {
      const Rgb colour = p < 1040 ? red : image::colour_at(plain.view(), p);
      picture.pixels.insert(picture.pixels.end(), {colour[0], colour[1], colour[2],
                                                   static_cast<std::uint8_t>(p < 1040 ? 0 : 200)});
    }
    return picture;
  };
  for (const bool as_paper : {false, true})
    CHECK(painted(with_alpha(green), as_paper).pixels == with_alpha(blue).pixels);
}

TEST_CASE("the training hook paints a new colour each epoch, or once") {
  const Image picture = drawn(green, red, disc);
  for (const bool once : {false, true}) {
    const models::RecolouringHook hook(picture.pixels, picture.shape, {}, once);
    std::set<Rgb> seen;
    for (Index epoch = 1; epoch <= 200; ++epoch) {
      Matrix<float> values = Matrix<float>::Constant(1, 4800, 0.5);
      const Index sample = 0;
      nn::Batch<float> batch{{values.data(), 1, 4800},
                             {nullptr, 0, 0},
                             {&sample, 1},
                             picture.shape,
                             epoch,
                             Random(0),
                             1};
      hook(batch);
      CHECK(values(Index{3} * 820) == 0.5);
      seen.insert(image::as_colour(255 * values.leftCols<3>().transpose()));
    }
    CHECK(
        (once ? seen.size() == 1 : seen == std::set(image::palette.begin(), image::palette.end())));
  }
}

TEST_CASE("the recolour command, and training with it") {
  const ScratchFolder folder;
  for (int n = 0; n < 20; ++n) {
    folder.write(concat("in/disc/", n, ".png"),
                 support::encode_png(drawn(green, red, disc, 16).view()));
    folder.write(concat("in/bar/", n, ".png"),
                 support::encode_png(drawn(
                                         blue, red,
                                         [](double y, double x) {
                                           return std::abs(y - 20) < 4 && std::abs(x - 20) < 15;
                                         },
                                         16)
                                         .view()));
  }
  folder.write("swapped/disc/0.png", support::encode_png(drawn(blue, red, disc, 16).view()));
  folder.write("in/disc/0.jpg", folder.read("in/disc/0.png"));
  std::string huge = folder.read("in/disc/0.png");
  huge[18] = huge[22] = 0x28;
  folder.write("in/bar/huge.png", huge);

  const Outcome outcome =
      folder.run("bifolio images recolour in --out out --variants 2 --masks masks --report r.html");
  CHECK(outcome.metric("recoloured") == 41);
  CHECK(outcome.metric("unreadable") == 1);
  CHECK_CONTAINS(outcome.err, "huge.png: the image's size is 10256x10256");
  CHECK((folder.read("out/disc/0_1.png") != folder.read("out/disc/0_2.png")));
  CHECK(exists(folder / "out/disc/0.jpg_2.png"));
  const Image mask = support::read_image(folder / "masks/disc/3.png");
  CHECK(std::pair(mask.pixels[0], mask.pixels[136]) ==
        std::pair<std::uint8_t, std::uint8_t>(255, 0));
  CHECK_CONTAINS(folder.read("r.html"), "data:image/png;base64,iVBOR");
  CHECK_CONTAINS(folder.error_of("bifolio images recolour in --out in/."),
                 "inside the input folder");
  CHECK_CONTAINS(
      folder.error_of(
          "mkdir link; ln -s ../in/disc link/disc; bifolio images recolour in --out link"),
      "would replace an input");

  const std::string score = " --out m >&2 && bifolio images evaluate swapped --model m";
  CHECK(folder.run("bifolio images train in" + score).metric("accuracy") == 0);
  CHECK(folder.run("bifolio images train in --recolour" + score).metric("accuracy") == 1);
}

TEST_CASE("on pet photographs, much background and little object is painted" * needs_data()) {
  const ScratchFolder folder;
  folder.run("tar xf " + quoted(data("images/pets-masks/pets-masks.tar.gz")) +
             " && bifolio images recolour images --out out --masks found");
  const auto files = support::list_images(folder / "masks").images;
  REQUIRE(files.size() == 504);
  Eigen::Array2d mean = Eigen::Array2d::Zero();
  for (std::size_t n = 1; n < files.size(); n += 2) {  // The constants were chosen on the others.
    const Image truth = support::read_image(files[n]);
    const Image found =
        support::read_image(folder / "found" / files[n].lexically_relative(folder / "masks"));
    Eigen::Array22d counts = Eigen::Array22d::Zero();
    for (std::size_t p = 0; p < truth.pixels.size(); ++p) {
      if (truth.pixels[p] != 128) ++counts(truth.pixels[p] / 255, found.pixels[p] / 255);
    }
    mean += counts.col(1) / counts.rowwise().sum() / 252;
  }
  MESSAGE("painted: background ", mean[0], ", object ", mean[1]);
  CHECK(mean[0] - mean[1] >= 0.45);
  CHECK(mean[1] <= 0.15);
}

TEST_CASE(
    "every file of PngSuite reads as another decoder reads it, and every sample file is "
    "recoloured" *
    needs_data()) {
  const ScratchFolder folder;
  folder.run("tar xf " + quoted(data("formats/pngsuite")) + "/*.gz --transform 's|.*/||'");
  for (const Path& file : support::list_images(data("formats/pngsuite")).images) {
    const Image picture = support::read_image(file);
    const auto expected =
        nlohmann::json::parse(folder.read(file.stem().concat(".json"))).get<std::vector<int>>();
    int largest = 0;
    for (Index p = 0; p < picture.shape.pixels(); ++p) {
      const int alpha =
          picture.view().has_alpha() ? picture.pixels[(p + 1) * picture.shape.channels - 1] : 255;
      largest = std::max(largest, std::abs(alpha - expected.at(4 * p + 3)));
      for (int c = 0; c < 3 && alpha > 0; ++c)
        largest = std::max(largest,
                           std::abs(image::colour_at(picture.view(), p)[c] - expected[4 * p + c]));
    }
    CHECK_MESSAGE(largest <= 1, file);
  }
  const Outcome outcome =
      folder.run("bifolio images recolour " + quoted(data("formats")) + " --out out");
  CHECK(outcome.metric("images") == 161 + 19);
  CHECK(outcome.metric("unreadable") == 0);
}
