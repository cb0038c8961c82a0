#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include <threebody/numerics/ieee.hpp>

// How far the rows of a table are from the function that they sample, judged from the rows alone.

namespace threebody::numerics {

/// The powers of ten of the first and the last digit of a number that is not 0.
struct DigitPlaces {
    int first;
    int last;
};

/// Arithmetic leaves 2.5 + 7 * 0.4 as 5.300000000000001, which counts as 5.3.
[[nodiscard]] inline DigitPlaces digit_places(double value) {
    constexpr int sound_decimals = 12;  // a long sum of steps spoils those after them
    constexpr int least_zeros = 3;      // fewer at the end may be chance
    std::array<char, 32> text{};
    const char* begin = text.data();
    const char* end = std::to_chars(text.data(), text.data() + text.size(), std::abs(value),
                                    std::chars_format::scientific, sound_decimals)
                          .ptr;
    const char* mark = std::find(begin, end, 'e');
    int first = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, first);
    int zeros = 0;
    while (mark[-1 - zeros] == '0') ++zeros;
    if (zeros >= least_zeros) return {first, first - sound_decimals + zeros};
    end = std::to_chars(text.data(), text.data() + text.size(), std::abs(value),
                        std::chars_format::scientific)
              .ptr;
    return {first, first - (static_cast<int>(std::find(begin, end, 'e') - begin) - 2)};
}

/// The standard deviation of each number's rounding. A number hides its trailing zeros, so groups
/// of neighbours are taken to share either their decimals or their significant digits. A column
/// with only a few different values, as that of a square well, is exact.
[[nodiscard]] inline std::vector<double> rounding_noise(std::span<const double> column) {
    constexpr std::size_t group = 8;      // all of them end in 0 once in 1e8 times
    constexpr std::size_t groups = 2000;  // a long table changes its format no more often
    constexpr std::size_t least_values = 5;
    std::vector<std::size_t> changes;
    const std::size_t stride = 1 + column.size() / (group * groups);
    for (std::size_t i = 0; i < column.size(); i += stride) {
        if (column[i] != 0 && (changes.empty() || column[i] != column[changes.back()]))
            changes.push_back(i);
    }
    std::vector<double> noise(column.size());
    for (std::size_t start = 0, row = 0;
         start + least_values <= changes.size() && row < column.size(); start += group) {
        const std::size_t end = start + 2 * group > changes.size() ? changes.size() : start + group;
        int finest = std::numeric_limits<int>::max();
        int digits = 0;
        for (std::size_t k = start; k < end; ++k) {
            const auto [first, last] = digit_places(column[changes[k]]);
            finest = std::min(finest, last);
            digits = std::max(digits, first - last);
        }
        const double decimal = std::pow(10.0, finest);
        const double relative = std::pow(10.0, -digits);
        double decade = 0;
        for (; row < (end < changes.size() ? changes[end] : column.size()); ++row) {
            const double size = std::abs(column[row]);
            if (size < decade || size >= 10 * decade)
                decade = std::pow(10.0, std::floor(std::log10(size)));
            noise[row] = std::max(decimal, relative * decade) / std::sqrt(12.0);
        }
    }
    return noise;
}

/// Differences of this order remove a smooth function and leave the noise.
inline constexpr std::size_t roughness_order = 8;

/// The divided difference of the samples from `first` on, scaled so that white noise keeps its
/// size.
[[nodiscard]] inline double roughness(std::span<const double> x, std::span<const double> y,
                                      std::size_t first) {
    const std::size_t last = first + roughness_order;
    const double per_width = 1 / (x[last] - x[first]);
    double sum = 0;
    double squares = 0;
    for (std::size_t i = first; i <= last; ++i) {
        double product = 1;
        for (std::size_t j = first; j <= last; ++j)
            product *= j == i ? 1 : (x[i] - x[j]) * per_width;
        const double weight = 1 / product;
        sum += weight * (y[i] - y[first]);
        squares += weight * weight;
    }
    return sum / std::sqrt(squares);
}

/// Raises `noise` to the scatter that the samples show, such as that of a table which was converted
/// to other units after it was rounded. Noise, unlike a smooth function, makes high differences
/// alternate in sign (More and Wild, SIAM J. Sci. Comput. 33, 1292 (2011)).
inline void add_scatter(std::span<const double> x, std::span<const double> y,
                        std::span<double> noise) {
    constexpr std::size_t window = 2 * roughness_order + 1;  // a kink cannot move its median
    constexpr std::size_t least_flips = 11;  // white noise gives 13.6 on average, a kink 9 at most
    constexpr double median_to_deviation = 1.5;
    constexpr std::size_t windows = 4000;
    constexpr std::size_t span = window + roughness_order;
    const std::size_t stride = std::max(roughness_order, x.size() / windows);
    for (std::size_t first = 0, row = 0; first + span <= x.size(); first += stride) {
        std::array<double, window> sizes{};
        std::size_t flips = 0;
        for (std::size_t k = 0; k < window; ++k) {
            sizes[k] = roughness(x, y, first + k);
            flips += k > 0 && std::signbit(sizes[k]) != std::signbit(sizes[k - 1]) ? 1 : 0;
        }
        for (double& size : sizes) size = std::abs(size);
        std::ranges::nth_element(sizes, sizes.begin() + window / 2);
        const double scatter = flips >= least_flips ? median_to_deviation * sizes[window / 2] : 0;
        const bool last = first + stride + span > x.size();
        // A table's end may be far smaller than its last window, and no noisier for that.
        const double middle = std::abs(y[first + span / 2]);
        for (; row < (last ? x.size() : first + (span + stride) / 2); ++row) {
            const bool outside = row > first + (span + stride) / 2 && std::abs(y[row]) < middle;
            const double share = outside && middle > 1e3 * scatter ? std::abs(y[row]) / middle : 1;
            noise[row] = std::max(noise[row], share * scatter);
        }
    }
}

/// The noise in y that the rounding of x causes, as in a list of turning points. It is 0 if the x
/// are round numbers by choice, or if y is too smooth for them to have been rounded afterwards.
[[nodiscard]] inline std::vector<double> abscissa_noise(std::span<const double> x,
                                                        std::span<const double> y) {
    constexpr double chosen_share = 0.02;  // of a step: a coarser last digit is no rounding
    constexpr double too_smooth = 0.02;    // noise falls below this share of its size 1 time in 60
    constexpr std::size_t probes = 200;
    std::vector<double> noise = rounding_noise(x);
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const std::size_t low = i - (i > 0 ? 1 : 0);
        const std::size_t high = std::min(i + 1, x.size() - 1);
        const double step = (x[high] - x[low]) / static_cast<double>(high - low);
        const bool even = std::abs(x[high] - 2 * x[i] + x[low]) < noise[i];
        chosen += even || noise[i] > chosen_share * step ? 1 : 0;
        // The smaller of the two chords, so that a jump is no slope.
        const auto chord = [&](std::size_t j) {
            return j == i ? HUGE_VAL : std::abs((y[j] - y[i]) / (x[j] - x[i]));
        };
        noise[i] *= std::min(chord(low), chord(high));
    }
    std::size_t probed = 0;
    std::size_t smooth = 0;
    for (std::size_t i = 0; i + roughness_order < x.size(); i += 1 + x.size() / probes, ++probed)
        smooth +=
            std::abs(roughness(x, y, i)) < too_smooth * noise[i + roughness_order / 2] ? 1 : 0;
    constexpr std::size_t few = 5;  // one row in so many is too often for chance
    if (few * (x.size() - chosen) < x.size() || few * smooth >= probed)
        std::ranges::fill(noise, 0.0);
    return noise;
}

/// The standard deviation of each y: from its printed digits, from those of x, and from any further
/// scatter.
[[nodiscard]] inline std::vector<double> sample_noise(std::span<const double> x,
                                                      std::span<const double> y) {
    std::vector<double> noise = rounding_noise(y);
    const std::vector<double> from_x = abscissa_noise(x, y);
    for (std::size_t i = 0; i < noise.size(); ++i) {
        noise[i] = std::max(
            {noise[i], from_x[i], std::numeric_limits<double>::epsilon() * std::abs(y[i])});
    }
    add_scatter(x, y, noise);
    return noise;
}

}  // namespace threebody::numerics
