#pragma once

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

#include <unistd.h>

#include <threebody/detail/scalar.hpp>

// Input that is missing, damaged or too large throws std::invalid_argument. A failed write throws
// std::system_error. Both name the file.

namespace threebody::io {

using Path = std::filesystem::path;

namespace detail {

using namespace threebody::detail;

struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

}  // namespace detail

[[nodiscard]] inline std::ifstream open_file(const Path& path) {
    std::ifstream stream(path, std::ios::binary);
    detail::require(stream.is_open(), path.string(), ": ", std::generic_category().message(errno));
    detail::require(!std::filesystem::is_directory(path), path.string(), ": it is a directory");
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
        detail::require(bytes.size() <= limit, name, ": it is larger than the limit of ", limit,
                        " bytes");
    }
    detail::require(!stream.bad(), name, ": it could not be read");
    return bytes;
}

[[nodiscard]] inline std::string read_file(const Path& path, std::size_t limit) {
    std::ifstream stream = open_file(path);
    const std::size_t size =
        std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
    detail::require(size <= limit, path.string(), ": it is larger than the limit of ", limit,
                    " bytes");
    return read_all(stream, path.string(), limit, size);
}

/// Writes a file aside and renames it on `commit`, so that the path holds the old contents or all
/// of the new ones, whenever the program or the disk fails. A device or a pipe is written in place.
class FileWriter {
public:
    explicit FileWriter(const Path& path) : path_(path) {
        namespace fs = std::filesystem;
        const fs::file_status status = fs::status(path);
        if (!fs::exists(status) || fs::is_regular_file(status)) {
            target_ = fs::weakly_canonical(path);
            aside_ = target_.parent_path() /
                     detail::text('.', target_.filename().string().substr(0, 200), '.', ::getpid());
        }
        file_.reset(std::fopen((aside_.empty() ? path : aside_).c_str(), "wb"));
        check(file_ != nullptr);
        if (fs::is_regular_file(status)) fs::permissions(aside_, status.permissions());
    }

    FileWriter(const FileWriter&) = delete;
    FileWriter& operator=(const FileWriter&) = delete;

    ~FileWriter() {
        std::error_code ignored;
        if (!aside_.empty()) std::filesystem::remove(aside_, ignored);
    }

    void write(const void* data, std::size_t size) {
        check(size == 0 || std::fwrite(data, 1, size, file_.get()) == size);
    }
    void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }

    void commit() {
        check(std::fflush(file_.get()) == 0);
        check(aside_.empty() || ::fsync(::fileno(file_.get())) == 0);
        check(std::fclose(file_.release()) == 0);
        check(aside_.empty() || std::rename(aside_.c_str(), target_.c_str()) == 0);
        aside_.clear();
    }

private:
    void check(bool success) const {
        const int cause = errno;
        if (!success)
            throw std::system_error(cause, std::generic_category(),
                                    "cannot write " + path_.string());
    }

    Path path_;
    Path target_;
    Path aside_;
    detail::File file_;
};

inline void write_file(const Path& path, std::string_view bytes) {
    FileWriter file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace threebody::io
