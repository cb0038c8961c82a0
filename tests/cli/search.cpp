#include <cmath>
#include <csignal>
#include <filesystem>
#include <utility>

#include <threebody/io/npy.hpp>
#include <threebody/io/table.hpp>
#include <threebody/io/tensors.hpp>
#include <threebody/score.hpp>

#include "support/cache.hpp"
#include "support/check.hpp"
#include "workspace.hpp"

using namespace threebody;
using nlohmann::json;
using support::Words;
using support::operator+;

namespace {

Words small_vae() {
    return {"--count", "1100",      "--steps", "126",      "--log-range",
            "6",       "--members", "4",       "--epochs", "4"};
}
Words pca_search() {
    return {"search", "--codec", "pca", "--count", "550", "--populations", "12"};
}

}  // namespace

TEST_CASE("loss scores what generate wrote, as the header does") {
    const test::Workspace work;
    work.json({"generate", "--count", "1203", "--seed", "4", "--out", "x.npy", "--plot", "x.png"});
    const json result = work.json({"loss", "x.npy", "--poles", "60", "--convention", "published",
                                   "--out", "l.npy", "--plot", "l.png"});
    const auto expected = scores(log_grid<double>(), io::load_npy(work / "x.npy"),
                                 {.channel = Channel::published(1), .poles = 60});
    const auto written = io::load_npy<double>(work / "l.npy");
    REQUIRE(result["lc_loss"].size() == 1203);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        // This program and the command are optimised differently.
        REQUIRE(test::error(result["lc_loss"][i].get<double>(), expected[i].lc_loss.value_or(0)) <
                1e-7);
        REQUIRE(std::abs(result["displacement"][i].get<double>() - expected[i].displacement) <
                1e-13);
        REQUIRE(result["pole_count"][i] == expected[i].pole_count);
        REQUIRE(written(i, 0) == result["lc_loss"][i]);
    }
    auto damaged = io::load_npy(work / "x.npy");
    damaged(1100, 5) = NAN;
    io::save_npy(work / "x.npy", damaged);
    const test::Outcome outcome = work.run({"loss", "x.npy"});
    CHECK(outcome.status == 2);
    CHECK(test::contains(outcome.error, "row 1101"));
}

TEST_CASE("search finds 1/r^2, keeps its model, and has the same bits on any threads") {
    const test::Workspace work;
    const json result =
        work.json(pca_search() + Words{"--threads", "1", "--out", "out", "--plot", "s.png"});
    REQUIRE(result["populations"].size() == 12);
    for (const json& population : result["populations"]) {
        CHECK(population["converged"] == true);
        CHECK(std::abs(population["exponent"].get<double>() - 2) < 1e-6);
        CHECK(population["lc_loss"] < 1e-6);
        CHECK(population["before"]["lc_loss"] > 1e-4);
        CHECK(population["coverage"] > 0.95);
    }
    CHECK(io::Table::read(work / "out/populations.csv").rows() == 12);
    CHECK(io::load_npy(work / "out/potentials.npy").shape(1) == 1000);
    REQUIRE(work.kept("").size() == 1);
    const auto trained = std::filesystem::last_write_time(work.kept("model").front());

    const json again = work.json(pca_search() + Words{"--threads", "3"});
    CHECK(again["populations"] == result["populations"]);
    CHECK(again["resumed"] == false);
    CHECK(std::filesystem::last_write_time(work.kept("model").front()) == trained);
    CHECK(work.json(pca_search() + Words{"--no-refine"})["populations"][3] ==
          result["populations"][3]["before"]);
    CHECK(test::contains(work.run(pca_search() + Words{"--training-seed", "2"}).out,
                         "The limit-cycle potential is 1/r^2:"));
    CHECK(work.kept("model").size() == 2);
}

TEST_CASE("train goes on from its checkpoint to the same bits") {
    const test::Workspace work;
    const Words train = Words{"train"} + small_vae();
    const json result =
        work.json(train + Words{"--out", "whole", "--threads", "1", "--plot", "t.png"});
    REQUIRE(result["test_loss"].size() == 4);
    CHECK(result["test_loss"][3] < result["test_loss"][0]);
    CHECK(result["resumed"] == false);
    for (const int signal : {SIGKILL, SIGINT}) {
        CHECK(work.interrupt(train + Words{"--out", "parts"}, "training", signal).signal == signal);
        CHECK(work.json(train + Words{"--out", "other", "--seed", "2"})["resumed"] == false);
        CHECK(work.json(train + Words{"--out", "parts"})["resumed"] == true);
        CHECK(test::contents(work / "parts") == test::contents(work / "whole"));
        CHECK(work.kept("training").empty());
    }
    const json search = work.json({"search", "--model", "whole", "--populations", "3",
                                   "--generations", "10", "--poles", "25", "--no-refine"});
    CHECK(search["settings"]["steps"] == 126);
    CHECK(search["populations"][0]["lc_loss"] < 0.5);
    CHECK(work.run({"search", "--model", "whole", "--codec", "pca"}).status == 2);
    io::write_file(work / "cut", test::contents(work / "whole").substr(0, 50'000));
    CHECK(test::contains(work.run({"search", "--model", "cut"}).error, "cut: it is damaged"));
}

TEST_CASE("search goes on from its checkpoint to the same bits") {
    const test::Workspace work;
    const Words search = pca_search() + Words{"--generations", "200"};
    const json whole = work.json(search);
    CHECK(work.interrupt(search, "search", SIGKILL).status == 128 + SIGKILL);
    CHECK(work.json(pca_search() + Words{"--generations", "5"})["resumed"] == false);
    const json resumed = work.json(search);
    CHECK(resumed["resumed"] == true);
    CHECK(resumed["populations"] == whole["populations"]);

    work.interrupt(search, "search", SIGINT);
    REQUIRE(work.kept("search").size() == 1);
    std::filesystem::resize_file(work.kept("search").front(), 3000);
    const test::Outcome damaged = work.run(search);
    CHECK(damaged.status == 2);
    CHECK(test::contains(damaged.error, "delete it"));
}

TEST_CASE("a failed write loses neither the old file nor the training") {
    const test::Workspace work;
    io::write_file(work / "x.npy", "old");
    const test::Outcome limited = work.execute(
        {"prlimit", "--fsize=100000", THREEBODY_COMMAND, "generate", "--out", "x.npy"});
    CHECK(limited.status == 1);
    CHECK(test::contains(limited.error, "cannot write x.npy"));
    CHECK(test::contents(work / "x.npy") == "old");

    CHECK(work.run(Words{"train", "--out", "/dev/full"} + small_vae()).status == 1);
    CHECK(work.json(Words{"train", "--out", "model"} + small_vae())["resumed"] == true);
}

TEST_CASE("a user's own data are part of a kept model's key") {
    const test::Workspace work;
    const Words search{"search",        "--codec", "pca",           "--data", "x.npy",
                       "--populations", "2",       "--generations", "3",      "--no-refine"};
    work.json({"generate", "--count", "200", "--steps", "400", "--out", "x.npy"});
    const json first = work.json(search);
    CHECK(first["settings"]["steps"] == 400);
    work.json({"generate", "--count", "200", "--steps", "400", "--out", "x.npy", "--seed", "2"});
    CHECK(work.json(search)["populations"] != first["populations"]);
}

TEST_CASE("a cached model is replaced if other sources made it") {
    const test::Workspace work;
    const Words search = pca_search() + Words{"--generations", "1", "--no-refine"};
    const json first = work.json(search);
    const std::string path = work.kept("model").front();
    io::Tensors file = io::Tensors::read(path);
    json stamp = json::parse(file.text("settings"));
    CHECK(stamp["sources"] == support::source_hash());
    file.add("test_loss", 7.0);
    file.write(path);
    CHECK(work.json(search)["test_loss"][0] == 7);

    stamp.erase("sources");  // as release 0.1.0 wrote it
    file.set_text("settings", stamp.dump());
    file.write(path);
    CHECK(work.json(search)["test_loss"][0] == 7);

    stamp["sources"] = "older";
    file.set_text("settings", stamp.dump());
    file.write(path);
    CHECK(work.json(search)["test_loss"] == first["test_loss"]);
    CHECK(work.kept("model").size() == 1);
}

TEST_CASE("the hash of the sources follows the code that trains, and no other") {
    const test::Workspace work;
    const auto hash_after_editing = [&](const std::string& header) {
        const io::Path path = work / ("headers/" + header);
        std::filesystem::create_directories(path.parent_path());
        io::write_file(path, test::contents(work / "hash.cpp"));  // which it has not held before
        REQUIRE(
            work.execute({"cmake", "-DHEADERS=" + work / "headers", "-DOUTPUT=hash.cpp", "-P",
                          std::string(TEST_DATA) + "/../../examples/support/hash_sources.cmake"})
                .status == 0);
        return test::contents(work / "hash.cpp");
    };
    work.write("hash.cpp", "");
    std::string hash;
    for (const char* header : {"ml/adam.hpp", "ml/adam.hpp", "search/impl/training.hpp",
                               "score.hpp", "extrapolate/tuda.hpp", "io/model_file.hpp"}) {
        const std::string before = std::exchange(hash, hash_after_editing(header));
        CHECK(hash != before);
    }
    for (const char* header : {"spectral/flow.hpp", "io/table.hpp"})
        CHECK(hash_after_editing(header) == hash);
}

TEST_CASE("train names the data or the option that is at fault") {
    const test::Workspace work;
    work.json({"generate", "--count", "20", "--steps", "30", "--out", "x.npy"});
    for (const auto& [arguments, message] :
         {std::pair{Words{"--data", "x.npy"}, "x.npy: training needs at least 33"},
          {Words{"--steps", "20000"}, "weights; use --codec pca"}}) {
        const test::Outcome outcome = work.run(Words{"train", "--out", "model"} + arguments);
        CHECK(outcome.status == 2);
        CHECK(test::contains(outcome.error, message));
    }
}

TEST_CASE("search can displace by the paper's networks") {
    const test::Workspace work;
    const Words search{"search", "--codec",       "pca",       "--count",
                       "550",    "--steps",       "27",        "--log-range",
                       "2",      "--members",     "2",         "--poles",
                       "10",     "--populations", "2",         "--generations",
                       "20",     "--no-refine",   "--threads", "1"};
    const json result = work.json(search + Words{"--displacement-networks"});
    CHECK(work.kept("displacement").size() == 1);
    CHECK(result["populations"][0]["lc_loss"] < 0.1);
    CHECK(result["populations"] != work.json(search)["populations"]);
}

#ifdef THREEBODY_MPIEXEC
TEST_CASE("two MPI ranks give the bits of one process") {
    const test::Workspace work;
    const auto on_two_ranks = [&](const Words& arguments) {
        return work.execute(test::mpirun() + Words{"-n", "2", THREEBODY_COMMAND} + arguments +
                            Words{"--json", "--threads", "1"});
    };
    work.json({"generate", "--count", "101", "--out", "x.npy"});
    for (const auto& [arguments, key] :
         {std::pair{Words{"loss", "x.npy"}, "lc_loss"},
          {Words{"search", "--populations", "3", "--generations", "10", "--poles", "25"} +
               small_vae(),
           "populations"}}) {
        const test::Outcome shared = on_two_ranks(arguments);
        INFO(shared.error);
        REQUIRE(shared.status == 0);
        std::filesystem::remove_all(work / "cache");
        CHECK(json::parse(shared.out)["settings"]["ranks"] == 2);
        CHECK(json::parse(shared.out)[key] == work.json(arguments)[key]);
    }
    auto rows = io::load_npy(work / "x.npy");
    rows(99, 0) = NAN;
    io::save_npy(work / "x.npy", rows);
    const test::Outcome failed = on_two_ranks({"loss", "x.npy"});
    CHECK(failed.status == 2);
    CHECK(test::contains(failed.error, "row 100"));
}
#endif
