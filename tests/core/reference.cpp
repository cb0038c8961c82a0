#include <cmath>
#include <complex>
#include <fstream>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/coupling.hpp>
#include <threebody/lc_loss.hpp>
#include <threebody/wavefunction.hpp>

#include "support/check.hpp"

using namespace threebody;

namespace {

struct Case {
    nlohmann::json data;

    template <class Real = double>
    [[nodiscard]] Potential<Real> potential() const {
        return {data["radii"].get<std::vector<Real>>(), data["values"].get<std::vector<Real>>()};
    }
    [[nodiscard]] Channel channel() const {
        const int node = data["node"];
        return data["convention"] == "published" ? Channel::published(node) : Channel(node);
    }
    [[nodiscard]] std::vector<double> list(const char* key) const { return data[key]; }
};

/// The cases, computed with 40-digit Bessel functions, that have this key.
std::vector<Case> cases(const char* key) {
    std::vector<Case> found;
    for (const auto& data : nlohmann::json::parse(std::ifstream(TEST_DATA "/coupling.json"))) {
        if (data.contains(key)) found.push_back({data});
    }
    return found;
}

}  // namespace

TEMPLATE_TEST_CASE("poles and couplings match the 40-digit tables", "", float, double,
                   long double) {
    // Rounding the input to float moves a phase of several hundred by 1e-4.
    constexpr bool single = std::is_same_v<TestType, float>;
    const auto all = cases("coupling");
    REQUIRE(all.size() == 8);
    for (const Case& c : all) {
        INFO(c.data["name"]);
        const Coupling h(c.potential<TestType>(), c.channel(), c.data["alpha"].get<TestType>());
        const auto poles = h.log_poles();
        const auto expected = c.list("log_poles");
        REQUIRE(poles.size() == expected.size());
        CHECK(h.pole_count() == expected.size());
        for (std::size_t i = 0; i < poles.size(); ++i) {
            CHECK(std::abs(poles[i] - expected[i]) < (single ? 1e-4 : 1e-12));
        }
        const auto cutoffs = c.list("log_cutoffs");
        for (std::size_t i = 0; i < cutoffs.size(); ++i) {
            const auto cutoff = static_cast<TestType>(std::exp(cutoffs[i]));
            CHECK(test::error(h(cutoff), c.list("coupling")[i]) < (single ? 2e-2 : 1e-10));
        }
        CHECK(lc_loss(poles).has_value() == c.data.contains("lc_loss"));
        if (!single && c.data.contains("lc_loss")) {
            CHECK(std::abs(lc_loss(poles).value_or(-1) - c.data["lc_loss"].get<double>()) < 1e-12);
            CHECK(std::abs(log_period(poles).value_or(-1) - c.data["log_period"].get<double>()) <
                  1e-13);
        }
    }
}

TEST_CASE("log derivatives at real and complex energies match the 40-digit tables") {
    const auto all = cases("energy");
    REQUIRE(all.size() == 3);
    for (const Case& c : all) {
        INFO(c.data["name"]);
        const std::complex energy(c.list("energy")[0], c.list("energy")[1]);
        const double alpha = c.data["alpha"];
        const Wavefunction complex(c.potential(), c.channel(), alpha, energy);
        const Wavefunction real(c.potential(), c.channel(), alpha, energy.real());
        const auto cutoffs = c.list("log_cutoffs");
        for (std::size_t i = 0; i < cutoffs.size(); ++i) {
            const std::complex<double> expected(c.data["log_derivative"][i][0],
                                                c.data["log_derivative"][i][1]);
            CHECK(test::error(complex.log_derivative(std::exp(cutoffs[i])), expected) < 1e-12);
            if (energy.imag() == 0) {
                CHECK(test::error(real.log_derivative(std::exp(cutoffs[i])), expected.real()) <
                      1e-12);
            }
        }
    }
}
