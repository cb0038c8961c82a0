#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <threebody/io/aside.hpp>
#include <threebody/io/destination.hpp>
#include <threebody/numerics/scalar.hpp>

// Input that is missing, damaged or too large throws std::invalid_argument. A failed write throws
// std::system_error. Both name the file.

namespace threebody::io {

namespace detail {

using namespace numerics;

struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

}  // namespace detail

/// An open C stream, which closes itself.
using File = std::unique_ptr<std::FILE, detail::Close>;

[[nodiscard]] inline std::ifstream open_file(const Path& path) {
    std::ifstream stream(path, std::ios::binary);
    numerics::require(stream.is_open(), path.string(), ": ",
                      std::generic_category().message(errno));
    numerics::require(!std::filesystem::is_directory(path), path.string(), ": it is a directory");
    return stream;
}

/// All that is left of a stream, unless it is more than `limit` bytes.
[[nodiscard]] inline std::string read_all(std::istream& stream, const std::string& name,
                                          std::size_t limit, std::size_t expected = 0) {
    std::string bytes;
    bytes.reserve(expected);
    std::vector<char> block(1U << 16U);
    while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
        numerics::require(bytes.size() <= limit, name, ": it is larger than the limit of ", limit,
                          " bytes");
    }
    numerics::require(!stream.bad(), name, ": it could not be read");
    return bytes;
}

[[nodiscard]] inline std::string read_file(const Path& path, std::size_t limit) {
    std::ifstream stream = open_file(path);
    const std::size_t size =
        std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
    numerics::require(size <= limit, path.string(), ": it is larger than the limit of ", limit,
                      " bytes");
    return read_all(stream, path.string(), limit, size);
}

/// Writes a file aside and renames it on `commit`, so that the path holds the old contents or all
/// of the new ones, whenever the program or the disk fails. Links are followed, and a read-only
/// file is refused. A device, a pipe or a stream such as "-" is appended to; see `destination_of`.
class FileWriter {
public:
    explicit FileWriter(const Path& path) : name_(path), destination_(destination_of(path)) {
        const int descriptor = open();
        check(descriptor >= 0);
        file_.reset(::fdopen(descriptor, "wb"));
        if (file_) return;
        ::close(descriptor);
        discard();
        detail::fail_to_write(name_, ENOMEM);
    }

    FileWriter(const FileWriter&) = delete;
    FileWriter& operator=(const FileWriter&) = delete;
    ~FileWriter() { discard(); }

    void write(const void* data, std::size_t size) {
        for (std::size_t done = 0; done < size;) {
            const std::size_t piece = std::min(size - done, max_unsynced - unsynced_);
            check(std::fwrite(static_cast<const char*>(data) + done, 1, piece, file_.get()) ==
                  piece);
            done += piece;
            unsynced_ += piece;
            if (unsynced_ == max_unsynced) sync();
        }
    }
    void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }

    /// Brings what was written to the disk. After it, `commit` is quick and needs no more space.
    void sync() {
        check(std::fflush(file_.get()) == 0);
        check(aside_.empty() || unsynced_ == 0 || ::fsync(::fileno(file_.get())) == 0);
        unsynced_ = 0;
    }

    void commit() {
        sync();
        // The file stays open, and so locked, for as long as it has its temporary name.
        check(aside_.empty() || std::rename(aside_.c_str(), destination_.path.c_str()) == 0);
        aside_.clear();
        check(std::fclose(file_.release()) == 0);
    }

    /// The temporary file, if there is one, for a program that has to end without unwinding.
    [[nodiscard]] const Path& aside() const { return aside_; }

private:
    /// No signal can end a process while it waits for the disk, so each wait is kept short.
    static constexpr std::size_t max_unsynced = std::size_t{32} << 20U;

    [[nodiscard]] int open() {
        if (destination_.is_file()) return open_aside();
        if (destination_.kind == Destination::Kind::device)
            return ::open(destination_.path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
        // What the program has printed comes first, and the copy shares the stream's position.
        static_cast<void>(std::fflush(stdout));
        return ::fcntl(destination_.descriptor, F_DUPFD_CLOEXEC, 0);
    }

    /// The new file gets the owner and the permissions of the old one, as far as that is allowed.
    [[nodiscard]] int open_aside() {
        const Path folder = destination_.path.parent_path();
        detail::remove_abandoned_asides(folder);
        const auto [path, descriptor] = detail::create_aside(folder);
        aside_ = path;
        if (struct stat old{}; descriptor >= 0 && ::stat(destination_.path.c_str(), &old) == 0) {
            [[maybe_unused]] const bool same_group =
                ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                ::fchown(descriptor, ::geteuid(), old.st_gid) == 0;
            ::fchmod(descriptor, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
        }
        return descriptor;
    }

    void discard() const {
        if (!aside_.empty()) ::unlink(aside_.c_str());
    }

    void check(bool success) const { detail::check_write(success, name_); }

    Path name_;
    Destination destination_;
    Path aside_;
    File file_;
    std::size_t unsynced_ = 0;
};

/// Throws what a FileWriter would throw on opening, but changes nothing and waits for no reader of
/// a pipe. Call it before long work.
inline void check_writable(const Path& path) {
    if (destination_of(path).is_file()) const FileWriter trial(path);
}

inline void write_file(const Path& path, std::string_view bytes) {
    FileWriter file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace threebody::io
