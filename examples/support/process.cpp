#include "support/process.hpp"

#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/stop.hpp"

// POSIX leaves this to the program, and only some systems declare it.
extern "C" {
extern char** environ;  // NOLINT(readability-redundant-declaration)
}

namespace support {

namespace {

void check(bool success, const char* action) {
    if (!success) throw std::system_error(errno, std::generic_category(), action);
}

pid_t spawn_with(Words command, const Streams& streams, short flags) {
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    for (const auto& [file, stream] : {std::pair{streams.in, STDIN_FILENO},
                                       {streams.out, STDOUT_FILENO},
                                       {streams.error, STDERR_FILENO}}) {
        if (file != nullptr) posix_spawn_file_actions_adddup2(&actions, fileno(file), stream);
    }
    std::vector<char*> arguments;
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, flags);
    pid_t process = 0;
    const int error = posix_spawnp(&process, command.at(0).c_str(), &actions, &attributes,
                                   arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
    return process;
}

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

File temporary_file(std::string_view text) {
    File file(std::tmpfile());
    check(
        file &&
            (text.empty() || std::fwrite(text.data(), 1, text.size(), file.get()) == text.size()) &&
            std::fseek(file.get(), 0, SEEK_SET) == 0,
        "cannot write a temporary file");
    return file;
}

std::string contents(const File& file) {
    const int descriptor = fileno(file.get());
    const off_t size = lseek(descriptor, 0, SEEK_END);
    check(size >= 0, "cannot read a temporary file");
    std::string bytes(static_cast<std::size_t>(size), '\0');
    check(pread(descriptor, bytes.data(), bytes.size(), 0) == size, "cannot read a temporary file");
    return bytes;
}

pid_t spawn(Words command, const Streams& streams) {
    return spawn_with(std::move(command), streams, 0);
}

int wait_for(pid_t process) {
    int status = 0;
    check(waitpid(process, &status, 0) == process, "cannot wait for a program");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_program(Words command, const Streams& streams) {
    pid_t process = 0;
    std::optional<OnStop> end_it;
    {
        const DeferStop defer;
        process = spawn_with(std::move(command), streams, POSIX_SPAWN_SETPGROUP);
        end_it.emplace([process] {
            kill(-process, SIGKILL);
            waitpid(process, nullptr, 0);
        });
    }
    // Its number must stay taken for as long as a stop could use it.
    siginfo_t ending{};
    waitid(P_PID, static_cast<id_t>(process), &ending, WEXITED | WNOWAIT);
    end_it.reset();
    return wait_for(process);
}

}  // namespace support
