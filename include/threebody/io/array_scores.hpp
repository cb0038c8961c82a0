#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <threebody/io/npy_reader.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/progress.hpp>
#include <threebody/score.hpp>

namespace threebody::io {

namespace detail {

/// A score as it passes between processes. NaN stands for no LCLoss.
using PackedScore = std::array<double, 4>;
inline constexpr std::size_t packed_score_size = std::tuple_size_v<PackedScore>;

[[nodiscard]] inline PackedScore pack_score(const Score<>& score) {
    return {score.lc_loss.value_or(NAN), score.displacement, score.coverage,
            static_cast<double>(score.pole_count)};
}

[[nodiscard]] inline Score<> unpack_score(const double* packed) {
    return {std::isnan(packed[0]) ? std::nullopt : std::optional(packed[0]), packed[1], packed[2],
            static_cast<std::size_t>(packed[3])};
}

/// Each task reads its own rows a few at a time, so that they are scored while in the cache.
template <class Stored>
void score_npy_rows(const Path& path, const Scorer<>& prototype, std::size_t begin, std::size_t end,
                    double* packed, const Progress& progress) {
    constexpr std::size_t values_per_task = 500'000;
    constexpr std::size_t reads_per_task = 16;
    const std::size_t steps = prototype.grid().size();
    const std::size_t task = std::max<std::size_t>(1, values_per_task / steps);
    const auto score_rows = [&](std::size_t from, std::size_t to) {
        NpyReader reader(path);
        Scorer<> scorer = prototype;
        // A read of an array that is stored by columns costs a seek for each step.
        const std::size_t block =
            reader.is_by_columns() ? task : numerics::block_count(task, reads_per_task);
        std::vector<Stored> rows(block * steps);
        for (std::size_t row = from; row < to; ++row) {
            const std::size_t place = (row - from) % block;
            if (place == 0)
                reader.read(begin + row, std::span(rows).first(std::min(block, to - row) * steps));
            const Score<> score =
                scorer.numbered(begin + row + 1, std::span(rows).subspan(place * steps, steps));
            std::ranges::copy(pack_score(score), packed + row * packed_score_size);
        }
    };
    numerics::parallel_blocks(end - begin, task, score_rows, progress);
}

}  // namespace detail

/// `threebody::scores` for the rows of a .npy array of scaled potentials, whose radii run from
/// exp(-log_range) to 1. It reads the file in pieces, so the array need not fit in memory. With
/// `share`, each process must see the file.
[[nodiscard]] inline std::vector<Score<>> score_npy(const Path& path, double log_range,
                                                    const ScoreOptions<>& options = {},
                                                    const ShareRows& share = all_rows_here,
                                                    const Progress& progress = {}) {
    const NpyReader reader(path);
    numerics::require(reader.columns() >= 2, path.string(),
                      ": each row must be a scaled potential of at least two steps");
    const Scorer<> scorer(log_grid<double>(reader.columns(), log_range), options);
    const auto score_rows =
        reader.is_double() ? detail::score_npy_rows<double> : detail::score_npy_rows<float>;
    const std::vector<double> packed =
        share(reader.rows(), detail::packed_score_size,
              [&](std::size_t begin, std::size_t end, double* first) {
                  score_rows(path, scorer, begin, end, first, progress);
              });
    std::vector<Score<>> result(reader.rows());
    for (std::size_t row = 0; row < result.size(); ++row)
        result[row] = detail::unpack_score(&packed[row * detail::packed_score_size]);
    return result;
}

}  // namespace threebody::io
