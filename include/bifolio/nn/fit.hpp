// The training loop: shuffle, step through the batches, validate, and stop early if asked to.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <type_traits>
#include <vector>

#include "bifolio/core/prebuilt.hpp"
#include "bifolio/nn/evaluate.hpp"
#include "bifolio/nn/fit_options.hpp"
#include "bifolio/nn/trainer.hpp"

namespace bifolio::nn {

namespace detail {

template <class T>
class TrainingLoop {
 public:
  [[gnu::cold]] TrainingLoop(Sequential<T>& net, const DataView& inputs, const DataView& targets,
                             const Optimiser& optimiser, const FitOptions<T>& options)
      : net_(net),
        options_(options),
        trainer_(net, optimiser, {options.loss, options.clip_norm, options.seed, options.threads}),
        threads_(resolve_threads(options.threads)),
        random_(Random(options.seed).fork(~0ULL)),
        data_(checked({inputs, targets, "training"})),
        order_(data_.inputs.rows()),
        best_weights_(net.parameters().size()) {
    options.check();
    history_.validation_names = std::vector<std::string>(options.validation.size());
    for (std::size_t v = 0; v < options.validation.size(); ++v)
      history_.validation_names[v] = checked(options.validation[v]).name;
  }

  [[gnu::cold]] History run() {
    if (options_.resume != nullptr) resume(*options_.resume);
    while (std::ssize(history_.epochs) < options_.epochs && history_.ending == Ending::completed) {
      run_epoch(std::ssize(history_.epochs) + 1);
      history_.steps = trainer_.steps();
      if (options_.on_checkpoint) options_.on_checkpoint(checkpoint());
      if (cancelled_) history_.ending = Ending::cancelled;
    }
    for_each_trained([&](Parameter<T>& parameter, std::size_t i) {
      if (!best_weights_[i].empty()) parameter.assign(best_weights_[i]);
      if (!all_finite(parameter.data(), std::ssize(parameter.storage()))) {
        fail("training diverged at step ", history_.steps, ": the weights are not finite");
      }
    });
    return history_;
  }

 private:
  // Finds bad data before any time is spent or any weight changed.
  [[nodiscard, gnu::cold]] ValidationSet checked(const ValidationSet& set) const {
    return with_context(concat("the ", set.name, " set"), [&] {
      const Index size = net_.input_shape().size();
      const DataView inputs = set.inputs.with_width(size, "the input");
      require_at_least("the number of samples", inputs.rows(), 1);
      parallel_ranges(inputs.holds_integers() ? 0 : inputs.rows(), size, threads_, [&](Range part) {
        Buffer<T> sample(size);
        for (Index n = part.begin; n < part.end; ++n) {
          copy_sample(inputs, n, sample.data());
          require_finite_samples(sample.data(), 1, size, n);
        }
      });
      return ValidationSet{inputs, Loss<T>(net_, options_.loss).checked(set.targets, inputs.rows()),
                           set.name};
    });
  }

  [[gnu::cold]] void run_epoch(Index number) {
    const auto start = std::chrono::steady_clock::now();
    const Index samples = std::ssize(order_);
    const Index batch_size = std::min(options_.batch_size, samples);
    for (Index n = 0; n < samples; ++n) order_[n] = n;
    if (options_.shuffle) random_.fork(0).fork(number).shuffle(order_);

    Epoch& epoch = unfinished_;
    const double earlier_seconds = epoch.seconds;
    for (Index done = epoch.training.samples; done < samples && !cancelled_;) {
      const Index count = std::min(batch_size, samples - done);
      const SchedulePoint point{trainer_.steps(), options_.epochs * ceil_div(samples, batch_size),
                                number - 1};
      const double factor = options_.schedule ? options_.schedule(point) : 1;
      const Batch<T> batch = make_batch(span_of(order_).subspan(done, count), number);
      epoch.training += trainer_.step(batch.inputs, batch.targets, factor);
      epoch.learning_rate = factor * trainer_.learning_rate();
      done += count;

      if (done == samples) validate(epoch);
      epoch.seconds =
          earlier_seconds +
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (done == samples) record(epoch);
      const Progress progress{number,
                              options_.epochs,
                              (number - 1) * samples + done,
                              options_.epochs * samples,
                              done == samples,
                              epoch};
      cancelled_ = options_.on_progress && !options_.on_progress(progress);
    }
    if (epoch.training.samples == samples) unfinished_ = {};
  }

  Batch<T> make_batch(std::span<const Index> samples, Index epoch) {
    const Index count = std::ssize(samples);
    const Index size = data_.inputs.columns();
    const Index width = data_.targets.columns();
    Batch<T> batch{.inputs = {grow(batch_inputs_, count * size), count, size},
                   .targets = {grow(batch_targets_, count * width), count, width},
                   .samples = samples,
                   .shape = net_.input_shape(),
                   .epoch = epoch,
                   .random = random_.fork(1).fork(trainer_.steps()),
                   .threads = threads_};
    parallel_ranges(count, 200 + size / 4, threads_, [&](Range part) {
      for (Index n = part.begin; n < part.end; ++n) {
        copy_sample(data_.inputs, samples[n], row_start(batch.inputs, n));
        data_.targets.copy_row(samples[n], row_start(batch.targets, n));
      }
    });
    if (options_.augment) options_.augment(batch);
    return batch;
  }

  void validate(Epoch& epoch) const {
    epoch.validation = std::vector<Score>(options_.validation.size());
    for (std::size_t v = 0; v < epoch.validation.size(); ++v) {
      const ValidationSet& set = options_.validation[v];
      epoch.validation[v] = evaluate(net_, set.inputs, set.targets, options_.loss, threads_);
    }
  }

  [[gnu::cold]] void record(const Epoch& epoch) {
    history_.epochs.push_back(epoch);
    const Index number = std::ssize(history_.epochs);
    if (options_.patience == 0) {
      history_.kept_epoch = number;
    } else if (number == 1 || epoch.validation[0].loss() <
                                  history_.epochs[history_.kept_epoch - 1].validation[0].loss()) {
      history_.kept_epoch = number;
      for_each_trained(
          [&](Parameter<T>& parameter, std::size_t i) { best_weights_[i] = parameter.values(); });
    } else if (number - history_.kept_epoch >= options_.patience) {
      history_.ending = Ending::stopped_early;
    }
  }

  template <class Visit>
  [[gnu::cold]] void for_each_trained(const Visit& visit) {
    for (std::size_t i = 0; const auto& named : net_.parameters()) {
      if (named.parameter->trainable) visit(*named.parameter, i);
      ++i;
    }
  }

  // The checksum is of the targets and of some inputs.
  [[gnu::cold]] const std::string& describe_run() {
    if (!run_.empty()) return run_;
    const Index samples = data_.inputs.rows();
    Random checksum(0);
    for (const DataView* view : {&data_.inputs, &data_.targets}) {
      Buffer<double> row(view->columns());
      for (Index n = 0; n < samples; n += view == &data_.inputs ? 1 + samples / 1000 : 1) {
        view->copy_row(n, row.data());
        for (const double value : row)
          checksum = checksum.fork(std::bit_cast<std::uint64_t>(value));
      }
    }
    const UpdateRule& rule = trainer_.optimiser().rule();
    return run_ =
               concat(samples, " samples (checksum ", checksum.bits() >> 32, "), ", options_.epochs,
                      " epochs, batches of ", options_.batch_size, ", seed ", options_.seed,
                      ", rate ", rule.learning_rate, ", ", rule.moments(), " moments");
  }

  [[gnu::cold]] Checkpoint<T> checkpoint() {
    Checkpoint<T> saved{describe_run(), history_, unfinished_,
                        std::vector<typename Checkpoint<T>::Arrays>(best_weights_.size())};
    for_each_trained([&](const Parameter<T>& parameter, std::size_t i) {
      saved.parameters[i].values = parameter.values();
      for (int m = 0; m < 2; ++m)
        saved.parameters[i].moments[m] = parameter.unpack(trainer_.optimiser().moments(i)[m]);
      saved.parameters[i].best = best_weights_[i];
    });
    return saved;
  }

  [[gnu::cold]] void resume(const Checkpoint<T>& saved) {
    if (saved.run != describe_run())
      fail("the checkpoint is from a run with ", saved.run, "; this run has ", run_);
    require(saved.parameters.size() == best_weights_.size(),
            "the checkpoint's number of parameters", saved.parameters.size(), "be ",
            best_weights_.size());
    require_between("the checkpoint's place in its epoch", saved.unfinished.training.samples, 0,
                    std::ssize(order_) - 1);
    const Index finished = std::ssize(saved.history.epochs);
    require_between("the checkpoint's best epoch", saved.history.kept_epoch,
                    std::min<Index>(finished, 1), finished);
    for (const Epoch& epoch : saved.history.epochs) {
      require(epoch.validation.size() == options_.validation.size(),
              "the checkpoint's number of validation sets", epoch.validation.size(), "be ",
              options_.validation.size());
    }
    for_each_trained([&](Parameter<T>& parameter, std::size_t i) {
      parameter.assign(saved.parameters[i].values);
      for (int m = 0; m < 2; ++m)
        trainer_.optimiser().moments(i)[m] = parameter.pack(saved.parameters[i].moments[m]);
      best_weights_[i] = saved.parameters[i].best;
    });
    history_ = saved.history;
    unfinished_ = saved.unfinished;
    trainer_.optimiser().resume_at(history_.steps);
  }

  Sequential<T>& net_;
  const FitOptions<T>& options_;
  Trainer<T> trainer_;
  int threads_;
  Random random_;
  ValidationSet data_;
  std::vector<Index> order_;
  Buffer<T> batch_inputs_;
  Buffer<double> batch_targets_;
  std::vector<std::vector<T>> best_weights_;  // For each parameter.
  History history_;
  Epoch unfinished_;
  bool cancelled_ = false;
  std::string run_;
};

}  // namespace detail

/// Trains `net` in place. The same options give the same bits at any thread count.
template <class T>
History fit(Sequential<T>& net, const DataView& inputs, const DataView& targets,
            const Optimiser& optimiser, const std::type_identity_t<FitOptions<T>>& options = {}) {
  return detail::TrainingLoop<T>(net, inputs, targets, optimiser, options).run();
}

BIFOLIO_PREBUILD(History fit<float>(Sequential<float>&, const DataView&, const DataView&,
                                    const Optimiser&, const FitOptions<float>&));

}  // namespace bifolio::nn
