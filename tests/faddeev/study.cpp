#include <cstdint>
#include <vector>

#include "study/comparison.hpp"
#include "support/check.hpp"

// The quick part of `./run study`.

TEST_CASE("Random potentials from halos to deep wells have the variational levels", "[slow]") {
    for (std::uint64_t seed = 1; seed <= 2 * study::families.size(); ++seed) {
        const study::Comparison compared = study::compare(study::random_case(seed));
        INFO(compared);
        CHECK(compared.failure.empty());
        CHECK(!compared.misses_level());
        CHECK(compared.worst_deviation() <= study::allowed_deviation);
    }
}

TEST_CASE("The study tells a skipped, a repeated and an inaccurate level") {
    const auto judged = [](const std::vector<double>& energies, bool more_levels = true) {
        study::Comparison compared{.given = {0, "", {}, 3, 1e-6, 1, 1}, .more_levels = more_levels};
        for (const double energy : energies) compared.levels.push_back({energy, 1e-6, 1});
        compared.reference.threshold = -1;
        for (const double energy : {-9.0, -7.0, -5.0, -3.0})
            compared.reference.levels.push_back({energy, 1e-4, 0});
        return compared;
    };
    CHECK(judged({-9, -7, -5.0002}).is_good());
    CHECK(judged({-9, -7, -3}).misses_level());
    CHECK(judged({-9, -7}).misses_level());
    CHECK(judged({-9, -7, -5}, false).misses_level());
    CHECK(judged({-9, -9, -7}).has_extra_level());
    const study::Comparison high = judged({-9, -7, -4.99999});
    CHECK(!(high.is_good() || high.misses_level() || high.has_extra_level()));
}
