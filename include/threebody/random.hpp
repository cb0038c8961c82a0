#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>

#include <threebody/numerics/ieee.hpp>

namespace threebody {

/// A random stream named by a seed and a path of indices, such as (purpose, item). Work that draws
/// from the stream of its own item has the same bits on any number of threads or ranks, and can
/// resume without a saved generator. The engine is SplitMix64, which costs nothing to start.
class Random {
public:
    using result_type =
        std::uint64_t;  // NOLINT(readability-identifier-naming): the standard's name

    explicit Random(std::uint64_t seed) : state_(mix(seed + increment)) {}

    /// An independent stream for one item. It does not advance this one.
    [[nodiscard]] Random stream(std::uint64_t index) const {
        return Random(state_ ^ mix(index + 1));
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
    result_type operator()() { return mix(state_ += increment); }

    double uniform(double low = 0, double high = 1) {
        return boost::random::uniform_real_distribution<double>(low, high)(*this);
    }

    double normal(double mean = 0, double deviation = 1) {
        return boost::random::normal_distribution<double>(mean, deviation)(*this);
    }

    /// One of 0, ..., count - 1.
    std::size_t index(std::size_t count) {
        return boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(*this);
    }

    /// Moves a random choice of `count` items to the front, in random order.
    template <class Range>
    void choose(Range& items, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i)
            std::swap(items[i], items[i + index(items.size() - i)]);
    }

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mix(std::uint64_t z) {
        z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
        return z ^ (z >> 31U);
    }

    std::uint64_t state_;
};

}  // namespace threebody
