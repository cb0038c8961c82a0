#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "support/check.hpp"
#include "support/progress.hpp"
#include "workspace.hpp"

using support::Words;
using support::operator+;

namespace {

/// Runs `exec COMMAND` in a shell, and checks that it dies of a signal sent once it is `ready`.
void check_stops(const test::Workspace& work, const std::string& command, int signal,
                 const std::function<bool()>& ready) {
    constexpr double generous_seconds = 5;  // for a busy machine; the jobs would take minutes
    support::Stopwatch since_signal;
    const test::Outcome outcome =
        work.execute({"sh", "-c", "exec " + command}, "", [&](pid_t process) {
            CHECK(test::eventually(ready));
            since_signal = {};
            kill(process, signal);
        });
    INFO(command);
    CHECK(since_signal.seconds() < generous_seconds);
    CHECK(outcome.signal == signal);
    CAPTURE(outcome.out, outcome.error);
    CHECK((outcome.out + outcome.error).empty());
}

/// Long enough for the command to be at its work.
bool after_a_moment() {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    return true;
}

}  // namespace

TEST_CASE("every subcommand dies of the first signal, and leaves its outputs as they were") {
    const test::Workspace work;
    work.json({"generate", "--count", "1500", "--out", "x.npy"});
    work.json({"oscillator", "--model", "volkov", "--nmax", "12", "--out", "t.csv"});
    work.write("old", "old");
    // No process writes to `quiet` or reads from `deaf`.
    REQUIRE(work.shell("mkfifo quiet deaf").status == 0);
    const Words before = work.files();
    int signal = SIGINT;
    for (const std::string job :
         {"oscillator --model lm2m2 --nmax 300 --out old",
          "trimer --model lm2m2 --tolerance 1e-9 --method faddeev --out old",
          "adiabatic --model lm2m2 --channels 20 --tolerance 1e-10 --out old",
          "generate --count 1000000 --out old", "train --out old", "search --out new/folder",
          "extrapolate t.csv --out old",
          "flow --ratio 0.5 --samples 8000 --rank 5 --threshold --out old",
          "detect x.npy --all-permutations --permutations 9999 --out old",
          "coupling quiet --out old", "dimer - --hbar2-over-m 1 --out old <>quiet",
          "dimer --model volkov --out old --wavefunction deaf", "loss x.npy --out deaf"}) {
        signal = signal == SIGINT ? SIGTERM : SIGINT;
        check_stops(work, "threebody " + job, signal, after_a_moment);
        CHECK(test::contents(work / "old") == "old");
        CHECK(work.files() == before);
    }
}

TEST_CASE("a stop while gnuplot runs ends it, and replaces no file") {
    const test::Workspace work;
    work.write("old", "old");
    work.write("gnuplot", "#!/bin/sh\necho $$ >pid.new; mv pid.new pid; exec sleep 600\n");
    std::filesystem::permissions(work / "gnuplot", std::filesystem::perms::owner_all);
    check_stops(work,
                "env PATH=\"$PWD:$PATH\" threebody dimer --model volkov --out old --plot p.png",
                SIGTERM, [&] { return std::filesystem::exists(work / "pid"); });
    CHECK(kill(std::stoi(test::contents(work / "pid")), 0) != 0);
    CHECK(test::contents(work / "old") == "old");
    CHECK(work.files() == Words{"gnuplot", "old", "pid"});
}

TEST_CASE("a signal that was ignored stays ignored") {
    const test::Workspace work;
    const test::Outcome outcome =
        work.execute({"env", "--ignore-signal=INT", THREEBODY_COMMAND, "generate", "--count",
                      "1000000", "--out", "x.npy"},
                     "", [&](pid_t process) {
                         CHECK(test::eventually([&] { return work.is_writing(); }));
                         kill(process, SIGINT);
                         after_a_moment();
                         kill(process, SIGTERM);
                     });
    CHECK(outcome.signal == SIGTERM);
    CHECK(work.files().empty());
}

TEST_CASE("a stopped search goes on to the same bits") {
    const test::Workspace work;
    const Words search{"search",        "--codec", "pca",           "--count", "550",
                       "--populations", "12",      "--generations", "200"};
    const nlohmann::json whole = work.json(search);
    CHECK(work.interrupt(search, "search", SIGTERM).signal == SIGTERM);
    CHECK(work.kept("").size() == 2);  // the model and the checkpoint
    const nlohmann::json resumed = work.json(search);
    CHECK(resumed["resumed"] == true);
    CHECK(resumed["populations"] == whole["populations"]);
}

TEST_CASE("a figure dies of the first signal too") {
    const test::Workspace work;
    check_stops(work, "'" THREEBODY_FIGURES "/detection_power' --out .", SIGINT, after_a_moment);
    CHECK(work.files().empty());
}
