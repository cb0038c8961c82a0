#include <cmath>

#include "cli/workspace.hpp"
#include "support/check.hpp"

TEST_CASE("Sharp's table gives the levels of the hydrogen molecule once it is shifted") {
    const test::Workspace work;
    test::Words words{"dimer", THREEBODY_SHARED "/data/potentials/H2_sharp1971.dat",
                      "--hbar2-over-m", "0.004148"};
    CHECK(test::contains(work.run(words).out, "--shift tail"));
    words.emplace_back("--shift=tail");
    const nlohmann::json pair = work.json(words);
    CHECK(std::abs(pair["dimer"]["energy"].get<double>() + 4.477) < 5e-4);
    CHECK(pair["levels"].size() == 15);
}
