#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <threebody/numerics/ieee.hpp>

// The order of the tensors in a file of format 1. It follows from their names alone, so it can be
// restored, and the checksum verified, after another program has saved them in its own order.

namespace threebody::io::detail {

using TensorRank = std::vector<std::tuple<std::ptrdiff_t, std::size_t, std::string>>;

/// A key to sort by. Names are compared word by word: those of a model come in the order below,
/// and all others after them by length and spelling, which puts numbers in their natural order.
[[nodiscard]] inline TensorRank tensor_rank(std::string_view name) {
    constexpr auto words = std::to_array<std::string_view>(
        {"log_range", "mean", "deviation", "axes", "units", "member", "encoder", "decoder",
         "weight", "bias", "scale", "test_loss", "latent_spread"});
    TensorRank rank;
    for (std::size_t begin = 0; begin <= name.size();) {
        const std::string_view word = name.substr(begin, name.find('.', begin) - begin);
        rank.emplace_back(std::ranges::find(words, word) - words.begin(), word.size(), word);
        begin += word.size() + 1;
    }
    return rank;
}

}  // namespace threebody::io::detail
