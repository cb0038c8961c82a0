#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include <threebody/extrapolate/detail/isu_lanes.hpp>
#include <threebody/extrapolate/isu.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::extrapolate {

namespace detail {

/// The map of a column's range onto [-1, 1].
struct UnitScale {
    double middle;
    double half_range;

    template <class Member>
    UnitScale(const BasisTable& table, Member member) {
        const auto [low, high] = std::ranges::minmax(table.points(), {}, member);
        half_range = (high.*member - low.*member) / 2.0;
        middle = low.*member + half_range;
    }

    [[nodiscard]] double to_unit(double value) const { return (value - middle) / half_range; }
    [[nodiscard]] double from_unit(double scaled) const { return middle + half_range * scaled; }
};

/// Trains a run of ISU networks. Each SIMD lane of each thread trains one, and takes the next from
/// a common queue when that has converged.
class IsuTraining {
public:
    /// It refers to the table.
    IsuTraining(const BasisTable& table, const IsuOptions& options, std::size_t first,
                std::size_t count)
        : table_(table),
          options_(options),
          cuts_(options.cuts.value_or(IsuCuts::of(table.observable()))),
          nmax_(table, &Point::nmax),
          hw_(table, &Point::hw),
          value_(table, &Point::value),
          test_points_(static_cast<std::size_t>(
              std::lround(test_share * static_cast<double>(table.points().size())))),
          first_(first),
          verdicts_(count) {
        for (const auto& [nmax, hw, value] : table.points())
            samples_.push_back({nmax_.to_unit(nmax), hw_.to_unit(hw), value_.to_unit(value)});
    }

    [[nodiscard]] std::vector<IsuVerdict> run(const Progress& progress) && {
        const std::thread::id caller = std::this_thread::get_id();
        numerics::parallel_for(
            static_cast<std::size_t>(numerics::thread_count()), [&](std::size_t) {
                try {
                    train_on_lanes(std::this_thread::get_id() == caller ? progress : Progress());
                } catch (...) {
                    next_ = verdicts_.size();  // so that the other threads stop too
                    throw;
                }
            });
        numerics::report(progress, 1);
        return std::move(verdicts_);
    }

private:
    static constexpr double test_share = 0.15;

    /// A network in training.
    struct Job {
        std::size_t index;
        std::vector<Sample<double>> samples;  ///< the test points come first
        int epochs = 0;
    };

    void train_on_lanes(const Progress& progress) {
        const auto lanes = std::make_unique<IsuLanes>(samples_.size() - test_points_);
        std::array<std::optional<Job>, IsuLanes::lanes> jobs;
        for (;;) {
            for (std::size_t lane = 0; lane < jobs.size(); ++lane) {
                if (!jobs[lane]) jobs[lane] = start_next(*lanes, lane);
            }
            if (std::ranges::none_of(jobs, [](const auto& job) { return job.has_value(); })) return;
            numerics::report(
                progress, static_cast<double>(finished_) / static_cast<double>(verdicts_.size()));
            const auto changes = lanes->round();
            for (std::size_t lane = 0; lane < jobs.size(); ++lane) {
                std::optional<Job>& job = jobs[lane];
                if (!job) continue;
                job->epochs += IsuLanes::epochs_per_round;
                if (changes[lane] > options_.tolerance && job->epochs < options_.epochs) continue;
                verdicts_[job->index] = test(lanes->weights(lane), *job);
                ++finished_;
                job.reset();
            }
        }
    }

    /// Puts the next network on a lane, if one is left.
    [[nodiscard]] std::optional<Job> start_next(IsuLanes& lanes, std::size_t lane) {
        const std::size_t index = next_++;
        if (index >= verdicts_.size()) return std::nullopt;
        Random random = Random(options_.seed).stream(first_ + index);
        Job job{index, samples_};
        random.choose(job.samples, test_points_);
        lanes.start(lane, initial_weights(random), std::span(job.samples).subspan(test_points_));
        return job;
    }

    [[nodiscard]] IsuVerdict test(const Weights<double>& weights, const Job& job) const {
        const auto output = [&](double x, double y) {
            Hidden<double> hidden;
            return network_output(weights, x, y, hidden);
        };
        double squares = 0;
        for (const auto& [x, y, target] : std::span(job.samples).first(test_points_))
            squares += std::pow(output(x, y) - target, 2);
        const double rms =
            value_.half_range * std::sqrt(squares / static_cast<double>(test_points_));
        return apply_cuts(table_, cuts_, rms, [&](int nmax, double hw) {
            return value_.from_unit(output(nmax_.to_unit(nmax), hw_.to_unit(hw)));
        });
    }

    const BasisTable& table_;
    IsuOptions options_;
    IsuCuts cuts_;
    UnitScale nmax_;
    UnitScale hw_;
    UnitScale value_;
    std::vector<Sample<double>> samples_;
    std::size_t test_points_;
    std::size_t first_;
    std::vector<IsuVerdict> verdicts_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> finished_ = 0;
};

}  // namespace detail

THREEBODY_HEAVY IsuEnsemble::IsuEnsemble(BasisTable table, const IsuOptions& options)
    : table_(std::move(table)), options_(options) {
    const std::size_t count = table_.points().size();
    numerics::require(options.epochs > 0 && options.tolerance >= 0,
                      "IsuEnsemble: the epochs must be positive, and the tolerance not negative");
    detail::need(count >= least_points && table_.curves().size() >= 3, "it needs ", least_points,
                 " points at 3 values of Nmax, and has ", count, " at ", table_.curves().size());
    detail::need(count <= max_points, "it takes at most the limit of ", max_points, " points");
    detail::need(detail::UnitScale(table_, &Point::hw).half_range > 0 &&
                     detail::UnitScale(table_, &Point::value).half_range > 0,
                 "hw and the values must vary");
}

THREEBODY_HEAVY std::vector<IsuVerdict> IsuEnsemble::train(std::size_t first, std::size_t count,
                                                           const Progress& progress) const {
    return detail::IsuTraining(table_, options_, first, count).run(progress);
}

THREEBODY_HEAVY IsuTally IsuEnsemble::tally(std::size_t networks, const ShareRows& share,
                                            const Progress& progress) const {
    constexpr std::size_t batch = 1U << 15U;  // verdicts that are held at once
    constexpr std::size_t width = 3;          // the members of a verdict
    const auto share_of = [&](std::size_t done) {
        return static_cast<double>(done) / static_cast<double>(networks);
    };
    IsuTally result;
    for (std::size_t first = 0; first < networks; first += batch) {
        const std::size_t count = std::min(batch, networks - first);
        const Progress of_batch =
            numerics::stage_of(progress, share_of(first), share_of(first + count));
        const std::vector<double> rows =
            share(count, width, [&](std::size_t begin, std::size_t end, double* row) {
                for (const auto& [cuts_passed, test_rms, value] :
                     train(first + begin, end - begin, of_batch))
                    row = std::ranges::copy(
                              std::array{static_cast<double>(cuts_passed), test_rms, value}, row)
                              .out;
            });
        for (std::size_t at = 0; at < rows.size(); at += width)
            result.add({static_cast<std::size_t>(rows[at]), rows[at + 1], rows[at + 2]});
    }
    return result;
}

}  // namespace threebody::extrapolate
