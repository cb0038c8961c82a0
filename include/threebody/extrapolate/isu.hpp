#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <threebody/extrapolate/detail/isu_lanes.hpp>
#include <threebody/extrapolate/isu_cuts.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::extrapolate {

/// The frequencies that the paper gives to the ISU networks.
inline constexpr Selection isu_window{.least_hw = 10, .hw = 30};

struct IsuOptions {
    std::optional<IsuCuts> cuts{};  ///< if empty, `IsuCuts::of` the observable
    int epochs = 1000;              ///< at most; a network that has converged stops earlier
    double tolerance = 5e-4;  ///< the relative fall of its cost in four epochs, at convergence
    std::uint64_t seed = 0;
};

/// The ISU method: each 2-8-1 network learns value(Nmax, hw) from its own 85% of a table, is tested
/// on the rest, and is read at a large Nmax. Add the verdicts to an IsuTally.
class IsuEnsemble {
public:
    static constexpr std::size_t least_points = 20;
    static constexpr std::size_t max_points = 5000;

    explicit IsuEnsemble(BasisTable table, const IsuOptions& options = {})
        : table_(std::move(table)),
          options_(options),
          cuts_(options.cuts.value_or(IsuCuts::of(table_.observable()))),
          nmax_(table_, &Point::nmax),
          hw_(table_, &Point::hw),
          value_(table_, &Point::value) {
        const std::size_t count = table_.points().size();
        numerics::require(
            options.epochs > 0 && options.tolerance >= 0,
            "IsuEnsemble: the epochs must be positive, and the tolerance not negative");
        detail::need(count >= least_points && table_.curves().size() >= 3, "it needs ",
                     least_points, " points at 3 values of Nmax, and has ", count, " at ",
                     table_.curves().size());
        detail::need(count <= max_points, "it takes at most the limit of ", max_points, " points");
        detail::need(hw_.half > 0 && value_.half > 0, "hw and the values must vary");
        for (const auto& [nmax, hw, value] : table_.points())
            samples_.push_back({nmax_.to_unit(nmax), hw_.to_unit(hw), value_.to_unit(value)});
        tests_ = static_cast<std::size_t>(std::lround(0.15 * static_cast<double>(count)));
    }

    /// Trains the networks `first` to `first + count - 1`, on all threads. A verdict depends only
    /// on the seed and the network's number.
    [[nodiscard]] std::vector<IsuVerdict> train(std::size_t first, std::size_t count) const {
        std::vector<IsuVerdict> verdicts(count);
        std::atomic<std::size_t> next = 0;
        numerics::parallel_for(static_cast<std::size_t>(numerics::thread_count()),
                               [&](std::size_t) { work(first, next, verdicts); });
        return verdicts;
    }

private:
    using Samples = std::vector<detail::Sample<double>>;

    /// The map of a column's range onto [-1, 1].
    struct Scale {
        double middle;
        double half;

        template <class Member>
        Scale(const BasisTable& table, Member member) {
            const auto [low, high] = std::ranges::minmax(table.points(), {}, member);
            half = (high.*member - low.*member) / 2.0;
            middle = low.*member + half;
        }

        [[nodiscard]] double to_unit(double value) const { return (value - middle) / half; }
    };

    struct Job {
        std::size_t index;
        Samples samples;  ///< the test points come first
        int epochs = 0;
    };

    /// Keeps the lanes full: one whose network is done takes the next.
    void work(std::size_t first, std::atomic<std::size_t>& next,
              std::vector<IsuVerdict>& verdicts) const {
        using detail::IsuLanes;
        const auto lanes = std::make_unique<IsuLanes>(samples_.size() - tests_);
        std::array<std::optional<Job>, IsuLanes::lanes> jobs;
        for (;;) {
            for (std::size_t lane = 0; lane < jobs.size(); ++lane) {
                const std::size_t index = jobs[lane] ? verdicts.size() : next++;
                if (index >= verdicts.size()) continue;
                Random random = Random(options_.seed).stream(first + index);
                Samples& samples = jobs[lane].emplace(Job{index, samples_}).samples;
                random.choose(samples, tests_);
                lanes->start(lane, detail::first_weights(random),
                             std::span(samples).subspan(tests_));
            }
            if (std::ranges::none_of(jobs, [](const auto& job) { return job.has_value(); })) return;
            const auto changes = lanes->round();
            for (std::size_t lane = 0; lane < jobs.size(); ++lane) {
                std::optional<Job>& job = jobs[lane];
                if (!job) continue;
                job->epochs += IsuLanes::epochs_per_round;
                if (changes[lane] > options_.tolerance && job->epochs < options_.epochs) continue;
                verdicts[job->index] = test(lanes->weights(lane), *job);
                job.reset();
            }
        }
    }

    [[nodiscard]] IsuVerdict test(const detail::Weights<double>& weights, const Job& job) const {
        const auto output = [&](double x, double y) {
            detail::Hidden<double> hidden;
            return detail::network_output(weights, x, y, hidden);
        };
        double squares = 0;
        for (const auto& [x, y, target] : std::span(job.samples).first(tests_))
            squares += std::pow(output(x, y) - target, 2);
        const double rms = value_.half * std::sqrt(squares / static_cast<double>(tests_));
        return judge(table_, cuts_, rms, [&](int nmax, double hw) {
            return value_.middle + value_.half * output(nmax_.to_unit(nmax), hw_.to_unit(hw));
        });
    }

    BasisTable table_;
    IsuOptions options_;
    IsuCuts cuts_;
    Scale nmax_;
    Scale hw_;
    Scale value_;
    Samples samples_;
    std::size_t tests_ = 0;
};

}  // namespace threebody::extrapolate
