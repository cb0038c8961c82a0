#pragma once

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <threebody/numerics/ieee.hpp>

namespace threebody::io {

using Path = std::filesystem::path;

/// What the name of an output stands for.
struct Destination {
    enum class Kind : unsigned char {
        file,    ///< a regular file, or none yet: it is replaced
        device,  ///< a device, a named pipe, or another process's stream: it is appended to
        stream,  ///< a descriptor of this process, such as "-" or /dev/stdout: it is written to
    };

    Kind kind = Kind::file;
    Path path{};          ///< at the end of all links
    int descriptor = -1;  ///< of a stream

    [[nodiscard]] bool is_file() const { return kind == Kind::file; }
};

namespace detail {

[[noreturn]] inline void fail_to_write(const Path& name, int cause) {
    throw std::system_error(cause, std::generic_category(), "cannot write " + name.string());
}

/// Reports errno unless a system call has succeeded.
inline void check_write(bool success, const Path& name) {
    if (!success) fail_to_write(name, errno);
}

[[nodiscard]] inline bool lists_own_descriptors(const Path& folder) {
    std::error_code missing;
    return folder == "/dev/fd" || folder == std::filesystem::canonical("/proc/self/fd", missing) ||
           folder == std::filesystem::canonical("/proc/thread-self/fd", missing);
}

[[nodiscard]] inline Destination stream_at(const Path& name, int descriptor) {
    const int flags = ::fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail_to_write(name, EBADF);
    return {Destination::Kind::stream, name, descriptor};
}

/// A rename asks only the folder's leave, so the file's own protection has to be looked at.
inline void check_replaceable(const Path& name, const Path& path, const struct stat& file) {
    // access() lets root write anything, but a file that nobody may write is meant to stay.
    if ((file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) fail_to_write(name, EACCES);
    struct stat folder{};
    check_write(::stat(path.parent_path().c_str(), &folder) == 0, name);
    const uid_t user = ::geteuid();
    if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.st_uid &&
        user != folder.st_uid)
        fail_to_write(name, EPERM);
}

}  // namespace detail

/// Follows the links in a name, also one to a file that does not exist yet. "-" is standard output.
/// Throws std::system_error if it leads into no folder, or to something that may not be written.
[[nodiscard]] inline Destination destination_of(const Path& name) {
    namespace fs = std::filesystem;
    using Kind = Destination::Kind;
    if (name == "-") return detail::stream_at(name, STDOUT_FILENO);
    constexpr int max_links = 40;  // as in Linux
    Path path = name;
    // One link at a time: past /dev/stdout lies the name of a log, which must not be replaced.
    for (int links = 0; links <= max_links; ++links) {
        std::error_code error;
        const Path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
        if (error) detail::fail_to_write(name, error.value());
        const std::string leaf = path.filename().string();
        path = folder / leaf;
        if (detail::lists_own_descriptors(folder)) {
            int descriptor = -1;
            const char* const end = leaf.data() + leaf.size();
            const bool whole = std::from_chars(leaf.data(), end, descriptor).ptr == end;
            return detail::stream_at(name, whole ? descriptor : -1);
        }
        struct stat file{};
        if (::lstat(path.c_str(), &file) != 0) {
            detail::check_write(errno == ENOENT, name);
            return {Kind::file, path};
        }
        const bool foreign_stream =
            folder.string().starts_with("/proc/") && folder.filename() == "fd";
        if (S_ISLNK(file.st_mode) && !foreign_stream) {
            path = folder / fs::read_symlink(path);
            continue;
        }
        if (S_ISDIR(file.st_mode)) detail::fail_to_write(name, EISDIR);
        if (S_ISSOCK(file.st_mode)) detail::fail_to_write(name, ENXIO);
        detail::check_write(::access(path.c_str(), W_OK) == 0, name);
        if (!S_ISREG(file.st_mode)) return {Kind::device, path};
        detail::check_replaceable(name, path, file);
        return {Kind::file, path};
    }
    detail::fail_to_write(name, ELOOP);
}

}  // namespace threebody::io
