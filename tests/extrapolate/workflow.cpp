#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

#include <threebody/extrapolate/extrapolation.hpp>
#include <threebody/io/extrapolation_file.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::extrapolate;
namespace io = threebody::io;

namespace {

const SolvedTable& baker_energies() {
    static const SolvedTable solved = baker_table(Observable::energy);
    return solved;
}

/// A cache of files in memory, which counts how often each stage runs.
struct MemoryCache {
    std::map<std::string, std::string> files;
    std::map<Stage, int> runs;

    template <class Fill>
    io::Tensors file(const std::string& name, Fill fill) {
        if (!files.contains(name)) {
            io::Tensors fresh;
            fill(fresh);
            files[name] = fresh.bytes();
        }
        return {files[name], name};
    }

    Callbacks callbacks() {
        Callbacks result;
        result.cache.family = [this](const TrainingOptions& options, const auto& make) {
            return io::load_family(
                file("family", [&](auto& fresh) { io::store_family(fresh, make()); }),
                options.interactions);
        };
        result.cache.recommender = [this](const auto&, Observable, Shells, const auto& make) {
            return io::load_recommender(
                file("recommender", [&](auto& fresh) { io::store(fresh, make()); }));
        };
        result.cache.tuda = [this](const auto&, Observable, const auto& make) {
            return io::load_tuda(file("tuda", [&](auto& fresh) { io::store_tuda(fresh, make()); }));
        };
        result.stage_progress = [this](Stage stage) {
            ++runs[stage];
            return threebody::Progress();
        };
        return result;
    }
};

}  // namespace

TEST_CASE("one call gives every method, with the same bits from a cache", "[slow]") {
    const BasisTable table = baker_energies().table.select({.nmax = 12});
    const double limit = baker_energies().limit;
    const ExtrapolationOptions options{
        .nucleus = Nucleus{1, 2}, .isu_networks = 200, .training = TrainingOptions::reduced()};
    MemoryCache cache;
    const Extrapolation found = extrapolate_table(table, options, cache.callbacks());
    CHECK(std::abs(found.recommended.estimate.value().value - limit) < table.lowest() - limit);
    CHECK(found.recommended.details.value().shells == Shells::s);
    CHECK(found.crossing.obstacle == Obstacle::table);

    const Extrapolation again = extrapolate_table(table, options, cache.callbacks());
    const Extrapolation uncached = extrapolate_table(table, options);
    for (const Method method : all_methods) {
        CHECK(found[method].converged() == found[method].estimate.has_value());
        if (!found[method].converged()) continue;
        CHECK(again[method].estimate.value().value == found[method].estimate->value);
        CHECK(uncached[method].estimate.value().value == found[method].estimate->value);
    }
    CHECK(cache.runs == std::map<Stage, int>{{Stage::family, 1},
                                             {Stage::recommender, 1},
                                             {Stage::calibration, 1},
                                             {Stage::tuda, 1},
                                             {Stage::isu, 2}});

    const auto stored = [&](const std::string& name) {
        return io::Tensors(cache.files[name], name);
    };
    CHECK_REFUSES("wrong shape", io::load_tuda(stored("recommender")));
    CHECK_REFUSES("lacks", io::load_recommender(stored("tuda")));
    CHECK_REFUSES("lacks", io::load_tuda(stored("family")));
    CHECK_REFUSES("larger family", io::load_family(stored("family"), 10));
}

TEST_CASE("a method without a value says why, and nothing is trained for it") {
    MemoryCache cache;
    const BasisTable& table = baker_energies().table;
    const Extrapolation found = extrapolate_table(table.select({.nmax = 4}), {}, cache.callbacks());
    for (const Method method : all_methods) CHECK(!found[method].converged());
    CHECK(test::contains(found.recommended.failure, "3 values of Nmax"));
    CHECK(found.tuda.obstacle == Obstacle::table);
    CHECK(found.infrared.obstacle == Obstacle::no_nucleus);
    CHECK(cache.files.empty());

    const std::vector<Extrapolation> history =
        Extrapolator({.methods = {Method::exponential}}).by_nmax(table, 2);
    REQUIRE(history.size() == 2);
    CHECK(history[0].nmax == 16);
    CHECK(history[1].exponential.estimate.value().value == exponential(table).estimate.value);
    CHECK(history[1].recommended.obstacle == Obstacle::not_chosen);

    CHECK_REFUSES("two nucleons", extrapolate_table(table, {.nucleus = Nucleus{1, 0}}));
    CHECK_REFUSES("cutoff", extrapolate_table(table, {.least_cutoff = NAN}));
    CHECK_REFUSES("positive", extrapolate_table(table, {.training = {.draws = 0}}));
    CHECK_REFUSES("observable",
                  TrainedNetworks({.own_tables = {baker_energies()}}).tuda(Observable::radius));
}

TEST_CASE("progress stops an extrapolation in the ISU ensemble and in the training") {
    for (const Method method : {Method::isu, Method::recommended}) {
        int calls = 0;
        const auto stop = [&](double /*share*/) {
            if (++calls == 3) throw std::runtime_error("stop");
        };
        // Either job would run for minutes.
        const ExtrapolationOptions options{.methods = {method}, .isu_networks = 1'000'000};
        CHECK(test::refusal<std::runtime_error>([&] {
                  return test::on_threads(2, [&] {
                      return extrapolate_table(baker_energies().table, options, {}, stop);
                  });
              }) == "stop");
    }
}

TEST_CASE("the ISU tally is the same when its networks are shared") {
    const IsuEnsemble ensemble(baker_energies().table);
    const auto in_two = [](std::size_t count, std::size_t width, const threebody::RowWork& work) {
        std::vector<double> rows(count * width);
        work(count / 3, count, &rows[count / 3 * width]);
        work(0, count / 3, rows.data());
        return rows;
    };
    std::vector<double> shares;
    const IsuTally whole = ensemble.tally(100, threebody::all_rows_here,
                                          [&](double share) { shares.push_back(share); });
    CHECK(whole.trained() == 100);
    CHECK(std::ranges::is_sorted(shares));
    CHECK(shares.back() == 1);
    const IsuTally shared = ensemble.tally(100, in_two);
    CHECK(shared.passed() == whole.passed());
    CHECK(shared.predictions() == whole.predictions());
}

TEST_CASE("an interaction of the family depends only on its number, and lies above its limit") {
    const std::vector<Interaction> family =
        test::on_threads(2, [] { return training_family(0, 4); });
    const std::vector<SolvedTable> alone = training_family(3, 1).front().energies;
    REQUIRE(!alone.empty());
    CHECK(std::ranges::equal(alone, family[3].energies, {}, &SolvedTable::limit,
                             &SolvedTable::limit));
    const TrainingTables split = training_tables(family, Observable::energy, Shells::s_and_p);
    CHECK(split.calibration.size() == family[0].energies.size());
    // The tables are rounded to three decimals or more.
    for (const auto& [table, limit] : split.training) CHECK(table.lowest() > limit - 5e-4);
}
