// The bifolio command: its arguments, and its one error handler.
#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>

#include "cli/images.hpp"
#include "cli/info.hpp"

namespace {

using namespace bifolio::cli;

const CLI::Validator& at_least_one() {
  static const CLI::Validator range = CLI::Range(1, 1'000'000'000).description("");
  return range;
}

template <class Arguments>
CLI::App& add_command(CLI::App& parent, const char* name, const char* help, Arguments& arguments,
                      void (*run)(const Arguments&)) {
  CLI::App& command = *parent.add_subcommand(name, help);
  command.callback([&arguments, run] { run(arguments); });
  command.add_option("--threads", arguments.threads, "Threads to use (default: all)")
      ->check(CLI::Range(0, 256));
  return command;
}

void add_seed(CLI::App& command, CommonArguments& arguments) {
  command.add_option("--seed", arguments.seed, "Seed for all random choices")
      ->capture_default_str();
}

void add_report(CLI::App& command, CommonArguments& arguments) {
  command.add_option("--report", arguments.report, "Write an HTML report to this file");
}

void add_output(CLI::App& command, Path& path, const char* help) {
  const auto not_empty = [](const std::string& name) {
    return name.empty() ? "needs a file name" : "";
  };
  command.add_option("--out", path, help)->required()->check(not_empty);
}

void add_images(CLI::App& app, ImagesArguments& arguments) {
  CLI::App& images = *app.add_subcommand("images", "Classify images with a convolutional network");
  images.require_subcommand(1);
  const char* const data_help =
      "A folder of IDX files, or of one sub-folder of PNG or JPEG files per class";

  CLI::App& train = add_command(images, "train", "Train a model", arguments, train_images);
  train.add_option("DATA", arguments.data, data_help)->required();
  add_output(train, arguments.model, "The model file to write");
  train.add_option("--preset", arguments.preset, "paper: the published network, with SGD at 1e-4")
      ->check(CLI::IsMember({"default", "paper"}));
  train
      .add_option("--epochs", arguments.epochs,
                  "Passes over the data (default: 12 to 60, by its size)")
      ->check(at_least_one());
  train.add_option("--batch-size", arguments.batch_size, "Images per step")
      ->check(at_least_one())
      ->capture_default_str();
  train.add_option("--learning-rate", arguments.learning_rate,
                   "The peak rate (default: the preset's)");
  train.add_option("--validation", arguments.validation, "Share of each class to hold back")
      ->capture_default_str();
  train
      .add_option("--size", arguments.size,
                  "Resize pictures to N x N (default: their usual size, up to 64)")
      ->check(CLI::Range(1, 1024));
  train.add_flag("--mirror", arguments.mirror,
                 "Also train on mirror images: for photographs, not writing");
  add_seed(train, arguments);
  add_report(train, arguments);

  CLI::App& evaluate = add_command(images, "evaluate", "Score a model on labelled images",
                                   arguments, evaluate_images);
  evaluate.add_option("DATA", arguments.data, data_help)->required();
  evaluate.add_option("--model", arguments.model, "A trained model")->required();
  add_report(evaluate, arguments);

  CLI::App& predict =
      add_command(images, "predict", "Classify new images", arguments, predict_images);
  predict.add_option("FILE", arguments.files, "PNG, JPEG or IDX files, or folders of pictures")
      ->required();
  predict.add_option("--model", arguments.model, "A trained model")->required();
}

int run(int argc, char** argv) {
  CLI::App app("Fast machine learning on the CPU. Results go to standard output as CSV.",
               "bifolio");
  app.require_subcommand(1);
  app.add_subcommand("info", "Show the version, instruction set and threads")->callback(print_info);
  ImagesArguments images;
  add_images(app, images);
  if (argc == 1) {
    std::cerr << app.help();
    return 2;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!std::cout.flush()) bifolio::fail("cannot write to standard output");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // Past a size limit, fail and clean up.
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "bifolio: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "bifolio: " << error.what() << '\n';
  }
  return 1;
}
