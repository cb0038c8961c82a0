#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

// From a table to the inputs of the TUDa networks.

namespace threebody::extrapolate {

inline constexpr std::size_t tuda_sequence_length = 4;
inline constexpr std::size_t tuda_inputs = 3 * tuda_sequence_length;

/// The values at the last four Nmax and one frequency.
struct Sequence {
    double hw;
    std::vector<double> values;
};

/// Five sequences, or at least three. For energies they lie around the variational minimum of the
/// last Nmax; for radii they are those of the lowest frequencies that ascend. The frequencies are
/// those of the last Nmax, and the other curves are interpolated.
[[nodiscard]] inline std::vector<Sequence> tuda_sequences(const BasisTable& table) {
    constexpr std::ptrdiff_t wanted = 5;
    const std::span<const Curve> curves =
        table.last_curves(tuda_sequence_length, tuda_sequence_length);
    const bool energy = table.observable() == Observable::energy;
    std::vector<Sequence> all;
    for (const Point& point : curves.back().points()) {
        const auto values = sequence_at(curves, point.hw);
        if (values && (energy || std::ranges::is_sorted(*values)))
            all.push_back({point.hw, *values});
    }
    detail::need(all.size() >= 3, "it needs 3 frequencies ",
                 energy ? "that the last four Nmax all reach" : "whose last four radii ascend",
                 ", and has ", all.size());
    const auto optimum = std::ranges::min_element(
        all, {}, [](const Sequence& sequence) { return sequence.values.back(); });
    const std::ptrdiff_t count = std::min(wanted, std::ssize(all));
    const std::ptrdiff_t centred = energy ? optimum - all.begin() - wanted / 2 : 0;
    const auto first =
        all.begin() + std::clamp<std::ptrdiff_t>(centred, 0, std::ssize(all) - count);
    return {first, first + count};
}

/// Three sequences, scaled to [0, 1] together: a value is offset + range * its scaled one.
struct TudaSample {
    std::array<float, tuda_inputs> inputs;
    double offset;
    double range;
};

/// Every choice of three of the sequences, in every order.
[[nodiscard]] inline std::vector<TudaSample> tuda_samples(std::span<const Sequence> sequences) {
    std::vector<TudaSample> samples;
    const std::size_t n = sequences.size();
    for (std::size_t code = 0; code < n * n * n; ++code) {
        const std::array choice{code / (n * n), code / n % n, code % n};
        if (choice[0] == choice[1] || choice[0] == choice[2] || choice[1] == choice[2]) continue;
        std::array<double, tuda_inputs> values{};
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] =
                sequences[choice[i / tuda_sequence_length]].values.at(i % tuda_sequence_length);
        const auto [low, high] = std::ranges::minmax(values);
        TudaSample& sample = samples.emplace_back(TudaSample{{}, low, high - low});
        for (std::size_t i = 0; i < values.size() && high > low; ++i)
            sample.inputs[i] = static_cast<float>((values[i] - low) / (high - low));
    }
    return samples;
}

}  // namespace threebody::extrapolate
