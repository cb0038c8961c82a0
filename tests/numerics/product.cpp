#include <threebody/numerics/product.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

namespace {

template <class Real>
using ProductRows = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Small whole numbers, whose products and sums are exact in any order.
template <class Real>
ProductRows<Real> whole_factor(Eigen::Index rows, Eigen::Index columns, threebody::Random& random) {
    ProductRows<Real> matrix(rows, columns);
    for (Real& entry : matrix.reshaped()) entry = static_cast<Real>(random.index(19)) - 9;
    return matrix;
}

}  // namespace

TEMPLATE_TEST_CASE("the tiled products are exact on whole numbers", "", float, double) {
    using Eigen::Index;
    using Real = TestType;
    namespace tiled = threebody::numerics;
    using V = tiled::Lanes<Real>;
    constexpr Index depth = 7;
    constexpr Index width = 2 * tiled::tile_width<Real>;
    threebody::Random random(1);
    // These counts take each height of a tile. The first row must stay as it was.
    for (Index rows = 1; rows <= 21; ++rows) {
        const auto a = whole_factor<Real>(rows, depth, random);
        const auto b = whole_factor<Real>(depth, width, random);
        const ProductRows<Real> transposed = a.transpose();
        ProductRows<Real> expected = a.lazyProduct(b).array() + 3;
        expected.row(0).setZero();
        for (const tiled::Strided<Real>& left :
             {tiled::Strided<Real>{a.data(), depth},
              tiled::Strided<Real>{transposed.data(), 1, rows}}) {
            ProductRows<Real> product = ProductRows<Real>::Zero(rows, width);
            tiled::multiply<Real>(
                left, {b.data(), width}, 1, rows, depth, width,
                [](Index /*i*/, Index /*j*/) { return V(Real(3)); },
                [&](Index i, Index j, const V& sum) { tiled::store(&product(i, j), sum); });
            CHECK(product == expected);
        }

        const auto left = whole_factor<Real>(2 * rows, width, random);
        const auto right = whole_factor<Real>(2 * depth, width, random);
        ProductRows<Real> dots(rows, depth);
        tiled::dot_rows<Real>({left.data(), right.data(), rows * width, depth * width, 2, width}, 0,
                              rows, depth, dots.data(), depth);
        CHECK(dots == left.topRows(rows).lazyProduct(right.topRows(depth).transpose()) +
                          left.bottomRows(rows).lazyProduct(right.bottomRows(depth).transpose()));
    }
}
