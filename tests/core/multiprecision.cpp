#include <complex>
#include <vector>

#include <boost/math/constants/constants.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/cpp_dec_float.hpp>

#include <threebody/coupling.hpp>
#include <threebody/score.hpp>
#include <threebody/wavefunction.hpp>

#include "support/check.hpp"

using namespace threebody;
namespace mp = boost::multiprecision;

// The decimal type uses expression templates.
TEMPLATE_TEST_CASE("multiprecision types reach their own rounding", "", mp::cpp_bin_float_50,
                   mp::cpp_dec_float_50) {
    using Real = TestType;
    const Real& half_turn = boost::math::constants::pi<Real>();
    const Real alpha = half_turn / 4;
    const Real k = 700;
    const Channel two_body(0.5, 1);
    for (const auto& grid : {log_grid<Real>(80, 6), Grid(std::vector<Real>{Real(1) / 1000, 1})}) {
        const auto potential = sample(grid, [&](const Real&) { return Real(-k * k); });
        const Coupling h(potential, two_body, alpha);
        const auto poles = h.log_poles();
        REQUIRE(poles.size() == 222);
        for (std::size_t i = 0; i < poles.size(); ++i) {
            REQUIRE(test::error(poles[i], Real(log((i + 1) * half_turn / k)), 1) < 1e-46);
        }
        const Real radius = Real(3) / 7;
        CHECK(test::error(h(radius), Real(1 - k * radius / tan(k * radius))) < 1e-45);
        const Wavefunction wave(potential, two_body, alpha, Real(0), Normalisation::origin);
        CHECK(test::error(wave.f(radius), Real(sqrt(2 / (half_turn * k)) * sin(k * radius))) <
              1e-45);
        CHECK(lc_loss(poles).has_value());
        CHECK(test::error(Scorer<Real>(grid, {two_body, alpha})(to_scaled(potential)).displacement,
                          displacement(potential, two_body, alpha), 1) < 1e-46);
    }
    CHECK(Channel(5).weight<Real>() == Real(3) / 5);
}

TEST_CASE("a multiprecision type propagates at complex energy") {
    using Real = mp::cpp_bin_float_50;
    const Potential<Real> free(std::vector<Real>{0.5, 1}, {0, 0});
    const Real re = 300;
    const Real im = 2;
    const std::complex<Real> k(re, im);
    const std::complex<Real> cotangent =
        std::complex<Real>(sin(2 * re), -sinh(2 * im)) / Real(cosh(2 * im) - cos(2 * re));
    const auto value =
        log_derivative(free, Channel(0.5, 1), boost::math::constants::pi<Real>() / 4, k * k);
    CHECK(abs(value - k * cotangent + Real(0.5)) < 1e-44);
}
