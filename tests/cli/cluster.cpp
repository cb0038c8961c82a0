#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "support/check.hpp"
#include "workspace.hpp"

using support::Words;
using support::operator+;

TEST_CASE("a launch on several tasks that finds one rank says so") {
    const test::Workspace work;
    const Words dimer{THREEBODY_COMMAND, "dimer", "--model", "volkov"};
    const std::string expected = work.execute(dimer).out;
    for (const Words& launcher : {Words{"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=2"},
                                  Words{"SLURM_NTASKS=4", "SLURM_PROCID=0"}, Words{"PMI_SIZE=4"}}) {
        const test::Outcome outcome = work.execute(launcher + dimer);
        CHECK(
            test::contains(outcome.error, "4 tasks were launched, but this one is the only rank"));
        CHECK(outcome.out == expected);
        CHECK(outcome.status == 0);
        CHECK(work.execute(launcher + dimer + Words{"--no-mpi"}).error.empty());
    }
    CHECK(work.execute(Words{"SLURM_STEP_NUM_TASKS=1", "SLURM_NTASKS=4", "SLURM_PROCID=0"} + dimer)
              .error.empty());
}

#ifdef THREEBODY_MPIEXEC

namespace {

/// Two arrays of one shape, and launches on two tasks, whose scripts know their $RANK.
class Farm : public test::Workspace {
public:
    Farm() {
        for (const std::string rank : {"0", "1"}) {
            json({"generate", "--count", "20", "--seed", rank, "--out", "x" + rank + ".npy"});
            json({"loss", "x" + rank + ".npy", "--out", "right" + rank});
        }
    }

    test::Outcome launch(const std::string& script,
                         const std::function<void(pid_t)>& meanwhile = {}) const {
        return execute(test::mpirun() + Words{"-n", "2", "sh", "-c",
                                              "RANK=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; " + script},
                       "", meanwhile);
    }

    [[nodiscard]] bool same(const std::string& first, const std::string& second) const {
        return test::contents(*this / first) == test::contents(*this / second);
    }
};

std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

}  // namespace

TEST_CASE("ranks with different jobs refuse to share them") {
    const Farm farm;
    REQUIRE(farm.shell("for r in 0 1; do mkdir d$r; cp x$r.npy d$r/x.npy; done").status == 0);
    for (const auto& [script, cause] :
         {std::pair{"exec threebody loss x$RANK.npy --out out", "the arguments are not the same"},
          {"cd d$RANK; exec threebody loss x.npy --out ../out",
           "the working folder is not the same"},
          {"exec threebody loss /dev/fd/9 --out out 9<x$RANK.npy", "/dev/fd/9 is not the same"},
          {"exec threebody dimer - --out out <right$RANK", "standard input is not the same"}}) {
        const test::Outcome outcome = farm.launch(script);
        CHECK(test::contains(outcome.error, cause));
        CHECK(test::contains(outcome.error, "--no-mpi"));
        CHECK(outcome.status == 2);
        CHECK_FALSE(std::filesystem::exists(farm / "out"));
    }
}

TEST_CASE("each task of a farm gets its own result") {
    const Farm farm;
    for (const char* script :
         {"exec threebody loss x$RANK.npy --out out$RANK --no-mpi",
          "threebody loss x0.npy && threebody loss x$RANK.npy --out out$RANK; exit",
          "[ $RANK = 0 ] || threebody dimer --model volkov; threebody loss x$RANK.npy --out "
          "out$RANK; exit",
          "threebody loss x0.npy --mpi && threebody loss x$RANK.npy --out out$RANK --mpi; exit"}) {
        const test::Outcome outcome = farm.launch(script);
        INFO(script << '\n' << outcome.error);
        REQUIRE(outcome.status == 0);
        CHECK(farm.same("out0", "right0"));
        CHECK(farm.same("out1", "right1"));
        CHECK((occurrences(outcome.error, "the only rank") == 0) ==
              std::string(script).ends_with("--no-mpi"));
        REQUIRE(farm.shell("rm out0 out1").status == 0);
    }
}

TEST_CASE("work is shared through a wrapper, and in a script that asks for it") {
    const Farm farm;
    for (const char* script : {"exec timeout 300 threebody loss x0.npy --json",
                               "threebody loss x0.npy --json --mpi; exit"}) {
        const test::Outcome outcome = farm.launch(script);
        INFO(outcome.error);
        REQUIRE(outcome.status == 0);
        CHECK(nlohmann::json::parse(outcome.out)["settings"]["ranks"] == 2);
    }
}

TEST_CASE("one rank runs a subcommand that shares no work") {
    const Farm farm;
    const Words coupling{"coupling", "-", "--out", "-"};
    const std::string table = "0.1 -900\n1 -400\n";
    const test::Outcome outcome =
        farm.execute(test::mpirun() + Words{"-n", "2", THREEBODY_COMMAND} + coupling, table);
    CHECK(outcome.status == 0);
    CHECK((outcome.out == farm.run(coupling, table).out));
}

TEST_CASE("an error on any rank is printed once, and ends the job") {
    const Farm farm;
    for (const auto& [script, message] :
         {std::pair{"[ $RANK = 1 ] || exec 9<x0.npy; exec threebody loss /dev/fd/9",
                    "threebody: rank 1: /dev/fd/9"},
          {"exec threebody loss x0.npy --out none/out", "threebody: --out: the folder"},
          {"exec threebody loss x0.npy --poles many", "threebody: --poles"},
          {"exec threebody coupling missing", "threebody: missing"}}) {
        const test::Outcome outcome = farm.launch(script);
        INFO(outcome.error);
        CHECK(occurrences(outcome.error, message) == 1);
        CHECK(outcome.status == 2);
    }
}

TEST_CASE("a rank that fails does not wait for one that is busy") {
    const Farm farm;
    // Rank 0 waits for ever to open a pipe that has no writer, and rank 1 has no such file.
    const test::Outcome outcome = farm.launch(
        "[ $RANK = 1 ] || { mkfifo pipe; exec 8<>pipe 9<pipe 8>&-; }; exec threebody loss "
        "/dev/fd/9");
    CHECK(test::contains(outcome.error, "/dev/fd/9"));
    CHECK(outcome.status == 2);
}

TEST_CASE("a signal to the launcher or to one rank ends the job, and lets the root finish") {
    for (const bool to_launcher : {true, false}) {
        const Farm farm;
        const test::Outcome outcome = farm.launch(
            "echo $$ >pid$RANK; exec threebody search --codec pca --count 55 --generations 1000000 "
            "--out new",
            [&](pid_t launcher) {
                CHECK(test::eventually([&] { return !farm.kept("search").empty(); }));
                kill(to_launcher ? launcher : std::stoi(test::contents(farm / "pid1")), SIGTERM);
            });
        CHECK(outcome.status != 0);
        CHECK(farm.kept("search").size() == 1);
        // The root removes its empty folder after it has saved.
        CHECK_FALSE(std::filesystem::exists(farm / "new"));
    }
}

#endif
