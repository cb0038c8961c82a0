// Published no-core shell model tables, which are read in place.

#include <cmath>
#include <string>

#include <threebody/extrapolate/crossing.hpp>
#include <threebody/extrapolate/exponential.hpp>
#include <threebody/extrapolate/infrared.hpp>
#include <threebody/extrapolate/isu.hpp>
#include <threebody/io/basis_table.hpp>

#include "support/check.hpp"

using namespace threebody::extrapolate;
namespace io = threebody::io;

namespace {

io::Table file(const std::string& name) {
    return io::Table::read(THREEBODY_SHARED "/data/ncsm/" + name);
}

BasisTable published(const std::string& name, Observable observable = Observable::energy) {
    return io::basis_table(file(name), {observable}).table;
}

}  // namespace

TEST_CASE("the exponential has its known values for lithium 6") {
    // The values of the SciPy baseline.
    const BasisTable table = published("li6_daejeon16.csv");
    for (const auto& [nmax, value, error] :
         {std::tuple{10, -31.8915, 0.0925}, {14, -31.9833, 0.0321}, {18, -32.0068, 0.0124}}) {
        const Estimate found = exponential(table.select({.nmax = nmax})).estimate;
        CHECK(std::abs(found.value - value) < 5e-5);
        CHECK(std::abs(found.interval.value().upper - found.value - error) < 5e-5);
    }
}

TEST_CASE("a small ISU ensemble has the published value for lithium 6") {
    IsuTally tally;
    for (const IsuVerdict& verdict :
         IsuEnsemble(published("li6_daejeon16.csv").select(paper_isu_window)).train(0, 2000))
        tally.add(verdict);
    CHECK(std::abs(tally.estimate().value().value + 32.06) < 0.06);
    CHECK(std::ranges::min(tally.predictions()) > -32.5);
}

TEST_CASE("the infrared scales are those of published tables") {
    const auto c = file("ir_check_values.csv").numbers({{0}, {1}, {2}, {3}, {4}, {5}});
    for (std::size_t i = 0; i < c[0].size(); ++i) {
        const BasisScales scales({static_cast<int>(c[0][i]), static_cast<int>(c[1][i])},
                                 static_cast<int>(c[2][i]));
        // They have four digits or five.
        CHECK(test::error(scales.cutoff(c[3][i]), c[4][i]) < 2e-4);
        CHECK(test::error(scales.length(c[3][i]), c[5][i]) < 2e-4);
    }
}

TEST_CASE("the triton's envelope and crossing approach its converged values") {
    const BasisTable energies = published("h3_nnloopt.csv").select({.nmax = 20});
    CHECK(naive_infrared(energies, {1, 2}).estimate.value > energies.lowest());
    CHECK(std::abs(envelope_infrared(energies, {1, 2}).estimate.value + 8.2503) <
          (energies.lowest() + 8.2503) / 2);
    CHECK(std::abs(crossing_point(published("h3_nnloopt.csv", Observable::radius)).estimate.value -
                   1.6005) < 2e-4);
    CHECK_REFUSES("no true crossing",
                  crossing_point(published("li6_nnloopt.csv", Observable::radius)));
}

TEST_CASE("helium 4 reads as published, and its false crossing is left out") {
    for (const Observable observable : {Observable::energy, Observable::radius}) {
        CHECK(std::ranges::equal(published("he4_n3lo_srg2.original.dat", observable).points(),
                                 published("he4_n3lo_srg2.csv", observable).points(), {},
                                 &Point::value, &Point::value));
    }
    const CrossingPoint found = crossing_point(published("he4_n3lo_srg2.csv", Observable::radius));
    CHECK(std::abs(found.estimate.value - 1.452) < 1e-3);
    CHECK(found.all.front().hw > 5);
}
