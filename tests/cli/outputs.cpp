#include <algorithm>
#include <csignal>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "support/check.hpp"
#include "workspace.hpp"

using support::Words;
using support::operator+;

namespace {

constexpr const char* well_table = "0.1 -900\n1 -400\n";

std::string volkov_levels() {
    const test::Workspace work;
    work.json({"dimer", "--model", "volkov", "--out", "levels.csv"});
    return test::contents(work / "levels.csv");
}

void check_refused(const test::Outcome& outcome, const std::string& cause) {
    CHECK(test::contains(outcome.error, cause));
    CHECK(outcome.status == 2);
}

}  // namespace

TEST_CASE("no subcommand writes over its input, by whatever name") {
    const test::Workspace work;
    // Nothing can read this file, so the refusal has come before the work.
    work.write("in.png", "precious");
    REQUIRE(work.shell("ln -s in.png soft.png; ln in.png hard.png; ln -s . here").status == 0);
    const Words before = work.files();
    for (const char* command :
         {"coupling in.png --out", "coupling in.png --wavefunction", "dimer in.png --wavefunction",
          "trimer in.png --out", "adiabatic in.png --out", "oscillator in.png --plot",
          "loss in.png --out", "loss in.png --plot", "train --data in.png --out",
          "train --out model --data in.png --plot", "search --model in.png --plot",
          "search --data in.png --plot", "extrapolate in.png --out", "flow in.png --out",
          "extrapolate t --training a,in.png --limits 1,2 --out", "detect in.png --plot",
          "dimer - <in.png --out", "dimer /dev/stdin <in.png --out"}) {
        for (const char* name : {"in.png", "soft.png", "hard.png", "$PWD/here/./in.png"}) {
            INFO(command << ' ' << name);
            check_refused(work.shell(std::string("threebody ") + command + ' ' + name),
                          "is the input");
        }
    }
    check_refused(work.shell("threebody dimer in.png >>in.png"), "goes to the input");
    check_refused(work.shell("threebody dimer in.png --out /dev/fd/3 3>>in.png"), "is the input");
    CHECK(test::contents(work / "in.png") == "precious");
    CHECK(work.files() == before);
}

TEST_CASE("the files in the folder of a search are outputs too") {
    const test::Workspace work;
    std::filesystem::create_directory(work / "res");
    work.write("res/potentials.npy", "precious");
    check_refused(work.run({"search", "--data", "res/potentials.npy", "--out", "res/"}),
                  "is the input");
    check_refused(work.shell("threebody search --out res >res/history.csv"), "standard output");
    check_refused(work.run({"search", "--out", "res/potentials.npy"}), "cannot make the folder");
    check_refused(work.run({"search", "--out", "new.png", "--plot", "new.png"}), "directory");
    CHECK(test::contents(work / "res/potentials.npy") == "precious");
    CHECK(work.files() == Words{"res"});

    const Words search{"search",        "--codec", "pca",           "--count", "55",
                       "--populations", "2",       "--generations", "1",       "--no-refine"};
    work.json(search + Words{"--out", "a/b", "--plot", "a/b/search.svg"});
    CHECK(work.shell("ls -A a/b").out ==
          "history.csv\nlatent.npy\npopulations.csv\npotentials.grid.json\npotentials.npy\n"
          "search.svg\n");
    CHECK(work.run(search + Words{"--out", "-"}).out ==
          test::contents(work / "a/b/populations.csv"));
    CHECK(work.files() == Words{"a", "res"});
}

TEST_CASE("outputs that clash or cannot be written are refused before any work") {
    const test::Workspace work;
    work.write("old", "old");
    work.write("locked", "old");
    REQUIRE(work.shell("chmod a-w locked; ln old hard; ln -s new dangling; ln -s . here; "
                       "ln -s loop loop; ln -s none/a astray")
                .status == 0);
    const Words before = work.files();
    for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
             {"--out new --wavefunction here/new", "both write"},
             {"--out new --wavefunction dangling", "both write"},
             {"--out old --wavefunction hard", "both write"},
             {"--out a.png --plot ./a.png", "both write"},
             {"--out - --wavefunction /dev/stdout", "both write"},
             {"--out /dev/fd/3 --wavefunction old 3>>old", "both write"},
             {"--out - --json", "--json"},
             {"--out /dev/fd/3 --json 3>&1", "--json"},
             {"--out old >>old", "standard output"},
             {"--out old <old", "standard input"},
             {"--out /dev/fd/3 3<old", "cannot write"},
             {"--out /dev/fd/9 9>&-", "cannot write"},
             {"--out locked", "Permission denied"},
             {"--out .", "directory"},
             {"--out old/a", "directory"},
             {"--out none/a", "does not exist"},
             {"--out astray", "does not exist"},
             {"--out loop", "cannot write"},
             {"--out " + std::string(300, 'a'), "cannot write"},
             {"--out ''", "empty"}}) {
        INFO(options);
        // The work would begin by missing this table.
        check_refused(work.shell("threebody dimer missing.csv " + options), cause);
    }
    CHECK(test::contents(work / "old") == "old");
    CHECK(test::contents(work / "locked") == "old");
    CHECK(work.files() == before);
    check_refused(
        work.shell("threebody dimer --model volkov --out log 2>log || { cat log >&2; exit 2; }"),
        "standard error");
}

TEST_CASE("an output on a stream is added to it, with the summary kept out") {
    const test::Workspace work;
    const std::string levels = volkov_levels();
    for (const char* ending :
         {"- >>log", "/dev/stdout >>log", "/dev/fd/1 >>log", "/proc/self/fd/1 >>log",
          "/dev/stderr 2>>log", "/dev/fd/5 5>>log", "link >>log"}) {
        INFO(ending);
        work.write("log", "before\n");
        const test::Outcome outcome = work.shell(
            std::string("ln -sf /dev/stdout link; threebody dimer --model volkov --out ") + ending);
        CHECK(outcome.status == 0);
        CHECK(test::contents(work / "log") == "before\n" + levels);
        CHECK(test::contains(outcome.out + outcome.error, "Scattering length"));
    }
    CHECK(work.shell("echo a; threebody dimer --model volkov --out /dev/stdout; echo b").out ==
          "a\n" + levels + "b\n");
    CHECK(work.shell("mkfifo pipe; threebody dimer --model volkov --out pipe >/dev/null & cat pipe")
              .out == levels);
    CHECK(work.shell("threebody dimer --model volkov --json --out /dev/null --wavefunction "
                     "/dev/null >/dev/null")
              .status == 0);
    work.json({"generate", "--count", "3", "--out", "x.npy"});
    CHECK((work.shell("threebody generate --count 3 --out - | cat").out ==
           test::contents(work / "x.npy")));
    CHECK_FALSE(std::filesystem::exists(work / "-"));
}

TEST_CASE("if one file cannot be written, none is replaced") {
    const test::Workspace work;
    work.write("levels", "old");
    const test::Outcome outcome = work.shell(
        "prlimit --fsize=1000 threebody dimer --model volkov --out levels --wavefunction waves");
    CHECK(outcome.status == 1);
    CHECK(test::contains(outcome.error, "cannot write waves"));
    CHECK(test::contents(work / "levels") == "old");
    CHECK(work.files() == Words{"levels"});
}

TEST_CASE("a picture that cannot be drawn does not cost the other results") {
    const test::Workspace work;
    const test::Outcome outcome = work.execute(
        {"PATH=/none", THREEBODY_COMMAND, "coupling", "-", "--out", "h.csv", "--plot", "h.png"},
        well_table);
    CHECK(outcome.status == 1);
    CHECK(test::contains(outcome.error, "gnuplot is not installed"));
    CHECK(test::contains(outcome.out, "Poles"));
    CHECK(work.files() == Words{"h.csv"});
}

TEST_CASE("the temporary files of killed runs do not pile up") {
    const test::Workspace work;
    for (const char* name : {"a.npy", "b.npy", "c.npy"}) {
        const Words before = work.files();
        work.execute({THREEBODY_COMMAND, "generate", "--count", "1000000", "--out", name}, "",
                     [&](pid_t process) {
                         CHECK(test::eventually(
                             [&] { return work.is_writing() && work.files() != before; }));
                         kill(process, SIGKILL);
                     });
        CHECK(work.files().size() <= 1);
    }
    work.json({"dimer", "--model", "volkov", "--out", "levels.csv"});
    CHECK(work.files() == Words{"levels.csv"});
}

TEST_CASE("a cache that cannot be used costs one warning") {
    const test::Workspace work;
    work.write("file", "");
    const Words training{"--count", "55",        "--steps", "27",       "--log-range",
                         "2",       "--members", "2",       "--epochs", "1"};
    const Words search =
        Words{"search", "--populations", "2", "--generations", "3", "--poles", "8", "--no-refine"} +
        training;
    const Words train = Words{"train", "--out", "/dev/null"} + training;
    for (const auto& [arguments, key] : {std::pair{search, "populations"}, {train, "test_loss"}}) {
        const nlohmann::json expected = work.json(arguments)[key];
        for (const Words& setting : {Words{"XDG_CACHE_HOME=" + work / "file"},
                                     Words{"env", "-u", "XDG_CACHE_HOME", "-u", "HOME"},
                                     Words{"XDG_CACHE_HOME=relative", "HOME=" + work / "cache"}}) {
            const test::Outcome outcome =
                work.execute(setting + Words{THREEBODY_COMMAND} + arguments + Words{"--json"});
            INFO(outcome.error);
            REQUIRE(outcome.status == 0);
            CHECK(nlohmann::json::parse(outcome.out)[key] == expected);
            CHECK(outcome.error.starts_with("threebody: warning: "));
            CHECK(std::ranges::count(outcome.error, '\n') == 1);
        }
    }
    CHECK(work.files() == Words{"file"});
    CHECK(std::filesystem::exists(work / "cache/.cache/threebody"));
}
