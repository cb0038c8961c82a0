#include "study/variational.hpp"

#include <cmath>
#include <cstddef>
#include <vector>

#include "support/check.hpp"

// The second method of the study, against values that other programs gave.

namespace {

/// `digit` is the relative rounding of the known values.
void check_variational(const study::Forces& forces, const std::vector<double>& known, double digit,
                       double accuracy) {
    const study::VariationalLevels found = study::variational_levels(forces, known.size());
    for (std::size_t k = 0; k < known.size(); ++k) {
        const auto [energy, uncertainty, rounding] = found.levels[k];
        const double size = -known[k];
        INFO("level " << k << " of " << known.front());
        CHECK(energy > known[k] - rounding - digit * size);
        CHECK(energy < known[k] + uncertainty + digit * size);
        CHECK(uncertainty < accuracy * size);
    }
}

}  // namespace

TEST_CASE("Correlated Gaussians bound the known levels from above, within their uncertainty",
          "[slow]") {
    constexpr double mass_term = 41.47;
    constexpr double unitary = 2.6840046509240915;
    study::Forces volkov{{{144.86 / mass_term, 0.82}, {-83.34 / mass_term, 1.6}}};
    CHECK(test::error(study::GaussianPair(volkov.pair).threshold() * mass_term, -0.54592101909) <
          1e-9);
    // The widest Gaussian of the basis is a box of a million ranges.
    CHECK(test::error(study::GaussianPair({{-1, 1}}).critical_factor(), unitary) < 3e-6);

    check_variational(volkov, {-8.46488578 / mass_term}, 1e-9, 1e-7);
    check_variational({{{-50 * unitary, 1}}},
                      {-321.2712312, -272.2560365, -227.8385590, -221.6379256}, 3e-10, 1e-5);
    check_variational(
        {{{-64, 8}}},
        {-184.710258, -179.929097, -175.215354, -175.120746, -170.572847, -170.451491}, 3e-9, 1e-4);
    volkov.three_body = {-1.4e6 / mass_term, 0.03};
    check_variational(volkov, {-470'906 / mass_term, -84'374 / mass_term}, 2e-5, 1e-3);
}
