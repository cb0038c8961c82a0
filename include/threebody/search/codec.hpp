#pragma once

#include <threebody/ml/rows.hpp>
#include <threebody/search/grid_shape.hpp>

namespace threebody::search {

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
