#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <threebody/numerics/parallel.hpp>

#include "support/check.hpp"

namespace numerics = threebody::numerics;

TEST_CASE("the parallel loop runs each task once") {
    for (const auto sharing :
         {numerics::Sharing::balanced, numerics::Sharing::pinned, numerics::Sharing::serial}) {
        for (const std::size_t count : {0UL, 1UL, 7UL, 1000UL}) {
            std::vector<int> runs(count);
            numerics::parallel_blocks(
                count, 3,
                [&](std::size_t begin, std::size_t end) {
                    numerics::parallel_for(end - begin, [&](std::size_t i) { ++runs[begin + i]; });
                },
                sharing);
            CHECK(runs == std::vector<int>(count, 1));
        }
    }
}

TEST_CASE("of several failed tasks, the lowest reaches the caller") {
    const auto task = [](std::size_t index) {
        if (index == 17) std::this_thread::sleep_for(std::chrono::milliseconds(5));
        if (index >= 17) throw std::runtime_error(std::to_string(index));
    };
    CHECK_THROWS_WITH(numerics::parallel_for(100, task), "17");
}

TEST_CASE("the parallel loop reports true, rising shares to the thread that called it") {
    constexpr std::size_t count = 200;
    std::atomic<std::size_t> done = 0;
    std::vector<double> shares;
    bool sound = true;
    const auto caller = std::this_thread::get_id();
    numerics::parallel_for(
        count, [&](std::size_t) { ++done; },
        [&](double share) {
            sound = sound && std::this_thread::get_id() == caller &&
                    share <= static_cast<double>(done) / count;
            shares.push_back(share);
        });
    CHECK(sound);
    CHECK(std::ranges::is_sorted(shares));
    CHECK(shares.back() == 1);
}

TEST_CASE("a progress that throws stops the parallel loop") {
    constexpr std::size_t count = 10'000;
    std::atomic<std::size_t> done = 0;
    const auto task = [&](std::size_t) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++done;
    };
    const auto stop = [](double share) {
        if (share > 0) throw std::runtime_error("stopped");
    };
    CHECK_THROWS_WITH(numerics::parallel_for(count, task, stop), "stopped");
    CHECK(done < count / 2);
}

TEST_CASE("a stage reports its part of the whole, or no share") {
    std::vector<double> shares;
    const threebody::Progress whole = [&](double share) { shares.push_back(share); };
    numerics::stage_of(whole, 0.5, 0.75)(0.5);
    numerics::unknown_stage_of(whole)(0.5);
    CHECK(shares == std::vector{0.625, threebody::unknown_share});
}
