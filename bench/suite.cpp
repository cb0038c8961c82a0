#include "suite.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <threebody/numerics/lanes.hpp>
#include <threebody/numerics/parallel.hpp>

namespace bench {

namespace {

struct Comparison {
    std::string ours;
    std::string peer;
    double goal;
};

struct Suite {
    std::map<std::string, Timing> timings;
    std::vector<Comparison> comparisons;
    std::map<std::string, double> seconds;  ///< for one item, the best of the repetitions
};

Suite& suite() {
    static Suite all;
    return all;
}

class Recorder : public benchmark::ConsoleReporter {
public:
    Recorder() : ConsoleReporter(OO_None) {}

    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            if (run.run_type != Run::RT_Iteration) continue;
            const std::string& name = run.run_name.function_name;
            const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations) /
                                   suite().timings.at(name).items;
            double& best = suite().seconds.try_emplace(name, seconds).first->second;
            best = std::min(best, seconds);
        }
        if (runs.front().run_type == Run::RT_Iteration) ConsoleReporter::ReportRuns({runs.back()});
    }
};

/// Independent multiply-adds in double, as fast as one core can issue them.
void add_peak() {
    using V = threebody::numerics::Lanes<double, 12>;
    constexpr int rounds = 10'000;
    add({"peak",
         [] {
             return [] {
                 double factor = 0.5;
                 benchmark::DoNotOptimize(factor);
                 std::array<double, threebody::numerics::lane_count<V>> start{};
                 benchmark::DoNotOptimize(start.data());
                 benchmark::ClobberMemory();
                 const V scale(factor);
                 V sum = threebody::numerics::load<V>(start.data());
                 for (int i = 0; i < rounds; ++i) sum = mad(sum, scale, scale);
                 benchmark::DoNotOptimize(total(sum));
             };
         },
         2.0 * rounds * threebody::numerics::lane_count<V>});
}

/// Lines of "SECONDS NAME", as bench/peers/run writes them.
void read_peers(const std::string& path) {
    std::ifstream file(path);
    double seconds = 0;
    for (std::string name; file >> seconds >> name;) suite().seconds[name] = seconds;
}

std::string with_unit(double seconds) {
    if (seconds < 1e-6) return fmt::format("{:.3g} ns", seconds * 1e9);
    if (seconds < 1e-3) return fmt::format("{:.3g} us", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} s", seconds);
}

void print_table() {
    const auto& seconds = suite().seconds;
    constexpr auto row = "{:<34}{:>9}  {:<30}{:>9}{:>9}{:>7}{:>9}{}\n";
    fmt::print("\n");
    fmt::print(row, "Work", "Time", "Peer", "Time", "Ratio", "Goal", "Of peak", "");
    for (const auto& [ours, peer, goal] : suite().comparisons) {
        if (!seconds.contains(ours)) continue;
        const Timing& timing = suite().timings.at(ours);
        const bool timed = seconds.contains(peer);
        const double ratio = timed ? seconds.at(peer) / seconds.at(ours) : 0;
        const bool counted = timing.flops > 0 && seconds.contains("peak");
        fmt::print(row, ours, with_unit(seconds.at(ours)), peer,
                   timed ? with_unit(seconds.at(peer)) : "not run",
                   timed ? fmt::format("{:.{}f}x", ratio, ratio < 10 ? 2 : 0) : "",
                   fmt::format("{}x", goal),
                   counted ? fmt::format("{:.0f}%", 100 * timing.flops * seconds.at("peak") /
                                                        seconds.at(ours) / timing.threads)
                           : "",
                   timed && ratio < goal ? "  MISSED" : "");
    }
    if (seconds.contains("peak"))
        fmt::print("Peak of one core: {:.1f} GFLOP/s in double\n", 1e-9 / seconds.at("peak"));
}

}  // namespace

void add(const Timing& timing) {
    suite().timings[timing.name] = timing;
    // NOLINTNEXTLINE(readability-redundant-string-cstr): Google Benchmark 1.7 takes no string
    benchmark::RegisterBenchmark(timing.name.c_str(),
                                 [timing](benchmark::State& state) {
#ifdef _OPENMP
                                     omp_set_num_threads(timing.threads);
#endif
                                     // Keep the prepared job across repetitions, but only one at a
                                     // time.
                                     static std::pair<std::string, Job> prepared;
                                     if (prepared.first != timing.name)
                                         prepared = {timing.name, timing.prepare()};
                                     while (state.KeepRunning()) prepared.second();
                                 })
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
}

void add_on_both(Timing timing, double goal) {
    const std::string name = timing.name;
    add(timing);
    timing.name += "/2_threads";
    timing.threads = 2;
    add(timing);
    if (goal > 0) compare(timing.name, name, goal);
}

void compare(const std::string& ours, const std::string& peer, double goal) {
    suite().comparisons.push_back({ours, peer, goal});
}

}  // namespace bench

int main(int count, char** words) {
    try {
        // Defaults, which the user's own flags override. Google Benchmark 1.8 wants the unit.
        std::string repetitions = "--benchmark_repetitions=5";
        std::string least_time = "--benchmark_min_time=0.06" THREEBODY_BENCHMARK_UNIT;
        std::vector<char*> arguments{*words, repetitions.data(), least_time.data()};
        constexpr std::string_view peers = "--peers=";
        for (char* word : std::span(words + 1, words + count)) {
            if (std::string_view(word).starts_with(peers)) {
                bench::read_peers(word + peers.size());
            } else {
                arguments.push_back(word);
            }
        }
        count = static_cast<int>(arguments.size());
        benchmark::Initialize(&count, arguments.data());
        if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
        bench::add_peak();
        bench::add_core();
#ifndef THREEBODY_PORTABLE
        bench::add_search();
        bench::add_faddeev();
        bench::add_extrapolate();
        bench::add_spectral();
#endif
        bench::Recorder recorder;
        benchmark::RunSpecifiedBenchmarks(&recorder);
        bench::print_table();
        return 0;
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
        return 1;
    }
}
