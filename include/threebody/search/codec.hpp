#pragma once

#include <cstddef>

#include <threebody/grid.hpp>
#include <threebody/ml/rows.hpp>

namespace threebody::search {

/// The grid of Eq. (52): radii evenly spaced in ln r, from exp(-log_range) to 1.
struct GridShape {
    std::size_t steps = 1000;
    double log_range = 12;

    [[nodiscard]] Grid<double> grid() const { return log_grid<double>(steps, log_range); }
};

/// Maps between scaled potentials and a few latent numbers. Standard normal draws of those decode
/// to plausible potentials.
/// A row's result does not depend on the other rows.
class Codec {
public:
    Codec() = default;
    virtual ~Codec() = default;

    [[nodiscard]] virtual GridShape shape() const = 0;
    [[nodiscard]] virtual ml::Index latent_size() const = 0;
    [[nodiscard]] virtual ml::Rows<> encode(const ml::RowsView<>& potentials) const = 0;
    [[nodiscard]] virtual ml::Rows<> decode(const ml::RowsView<>& latent) const = 0;

protected:
    Codec(const Codec&) = default;
    Codec(Codec&&) = default;
    Codec& operator=(const Codec&) = default;
    Codec& operator=(Codec&&) = default;
};

}  // namespace threebody::search
