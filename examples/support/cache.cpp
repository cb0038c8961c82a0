#include "support/cache.hpp"

#include <cstdlib>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/cluster.hpp"
#include "support/messages.hpp"
#include "support/stop.hpp"

namespace support {

namespace io = threebody::io;

namespace {

/// The XDG specification calls a relative path invalid. Empty if there is no valid one.
io::Path find_cache_folder() {
    for (const auto& [variable, below] :
         {std::pair{"XDG_CACHE_HOME", "threebody"}, {"HOME", ".cache/threebody"}}) {
        const char* value = std::getenv(variable);
        if (value == nullptr || *value == '\0') continue;
        if (io::Path(value).is_absolute()) return io::Path(value) / below;
        if (cluster::is_root())
            warn(std::string(variable) + " is not an absolute path, so it is ignored");
    }
    return {};
}

const io::Path& cache_folder() {
    static const io::Path folder = find_cache_folder();
    return folder;
}

/// The files that the cache could not take. They last for this run.
std::map<io::Path, std::string>& unsaved() {
    static std::map<io::Path, std::string> files;
    return files;
}

void warn_of_cache(const std::string& cause) {
    static bool warned = false;
    if (!std::exchange(warned, true))
        warn("the cache cannot keep models and checkpoints: " + cause +
             "; set XDG_CACHE_HOME to a folder for them");
}

}  // namespace

CacheEntry::CacheEntry(const std::string& kind, const nlohmann::json& settings) {
    nlohmann::json key{{"version", THREEBODY_VERSION}, {kind, settings}};
    settings_ = key.dump();
    path_ = cache_folder() / (kind + '-' + io::checksum({settings_}) + ".safetensors");
    key["sources"] = source_hash();
    settings_and_sources_ = key.dump();
}

io::Tensors CacheEntry::load_or_make(const std::function<io::Tensors()>& make) const {
    if (std::optional<io::Tensors> file = load()) return std::move(*file);
    io::Tensors made = make();
    made.set_text("settings", settings_and_sources_);
    std::string bytes = made.bytes();
    write(bytes);
    // Through its bytes, so that it has the fingerprint that later runs will see.
    return {std::move(bytes), path_.string()};
}

std::string CacheEntry::bytes() const {
    if (const auto file = unsaved().find(path_); file != unsaved().end()) return file->second;
    std::error_code unreachable;
    if (cache_folder().empty() || !std::filesystem::exists(path_, unreachable)) return "";
    try {
        return io::read_file(path_, io::Tensors::max_bytes);
    } catch (const std::exception& error) {
        warn_of_cache(error.what());
        return "";
    }
}

std::optional<io::Tensors> CacheEntry::open(std::string bytes) const {
    if (bytes.empty()) return std::nullopt;
    io::Tensors file(std::move(bytes), path_.string() + " (delete it to start afresh)");
    const std::string stamp = file.text("settings");
    if (stamp != settings_ && stamp != settings_and_sources_) return std::nullopt;
    return file;
}

void CacheEntry::save(io::Tensors file) const {
    const DeferStop defer;
    file.set_text("settings", settings_);
    write(file.bytes());
}

void CacheEntry::write(const std::string& bytes) const {
    const DeferStop defer;
    try {
        if (cache_folder().empty()) throw std::runtime_error("there is no home folder");
        std::error_code error;
        std::filesystem::create_directories(cache_folder(), error);
        if (error) throw std::system_error(error, "cannot make " + cache_folder().string());
        io::write_file(path_, bytes);
        unsaved().erase(path_);
    } catch (const std::runtime_error& error) {
        warn_of_cache(error.what());
        unsaved()[path_] = bytes;
    }
}

void CacheEntry::discard() const {
    unsaved().erase(path_);
    std::error_code ignored;  // a checkpoint that stays does no harm
    if (!cache_folder().empty()) std::filesystem::remove(path_, ignored);
}

}  // namespace support
