#pragma once

#include <array>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <threebody/numerics/ieee.hpp>

// The temporary files that are renamed into place. A writer holds a lock on its own, which ends
// with the process. So one without a lock was left by a killed run, and the next writer removes it.

namespace threebody::io::detail {

inline constexpr std::string_view aside_prefix = ".threebody-part.";

/// How the names of this machine's temporary files begin.
[[nodiscard]] inline std::string local_aside_prefix() {
    std::array<char, 65> host{};
    ::gethostname(host.data(), host.size() - 1);
    return std::string(aside_prefix) + host.data() + '.';
}

inline void remove_abandoned_asides(const std::filesystem::path& folder) {
    // Some shared file systems keep locks to one machine, so another's file must also be old.
    constexpr double foreign_seconds = 3600;
    const std::string local = local_aside_prefix();
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (!name.starts_with(aside_prefix)) continue;
        const int descriptor =
            ::open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0) continue;
        struct stat file{};
        if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0 && ::fstat(descriptor, &file) == 0 &&
            (name.starts_with(local) ||
             std::difftime(std::time(nullptr), file.st_mtime) > foreign_seconds))
            ::unlink(entry->path().c_str());
        ::close(descriptor);
    }
}

struct Aside {
    std::filesystem::path path;
    int descriptor;  ///< negative, with errno set, if no file could be made
};

/// A new, locked file in the folder.
[[nodiscard]] inline Aside create_aside(const std::filesystem::path& folder) {
    constexpr mode_t usual_mode = 0666;  // less the umask
    static std::atomic<unsigned long> serial = 0;
    while (true) {
        const std::filesystem::path path =
            folder /
            (local_aside_prefix() + std::to_string(::getpid()) + '.' + std::to_string(serial++));
        const int descriptor =
            ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, usual_mode);
        if (descriptor < 0 && errno == EEXIST) continue;
        if (descriptor < 0) return {{}, descriptor};
        // Where there are no locks, nobody can take the file for abandoned either.
        ::flock(descriptor, LOCK_EX);
        // Another writer may have removed it before it had its lock.
        if (::access(path.c_str(), F_OK) == 0 || errno != ENOENT) return {path, descriptor};
        ::close(descriptor);
    }
}

}  // namespace threebody::io::detail
