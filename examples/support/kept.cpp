#include "support/kept.hpp"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace support {

namespace io = threebody::io;

namespace {

io::Path cache_folder() {
    for (const auto& [variable, below] :
         {std::pair{"XDG_CACHE_HOME", "threebody"}, {"HOME", ".cache/threebody"}}) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') return io::Path(value) / below;
    }
    throw std::invalid_argument("set XDG_CACHE_HOME to a folder for models and checkpoints");
}

}  // namespace

Kept::Kept(const std::string& kind, const nlohmann::json& settings)
    : settings_(nlohmann::json{{"version", THREEBODY_VERSION}, {kind, settings}}.dump()),
      path_(cache_folder() / (kind + '-' + io::checksum({settings_}) + ".safetensors")) {}

std::string Kept::bytes() const {
    return std::filesystem::exists(path_) ? io::read_file(path_, io::Tensors::max_bytes) : "";
}

std::optional<io::Tensors> Kept::open(std::string bytes) const {
    if (bytes.empty()) return std::nullopt;
    io::Tensors file(std::move(bytes), path_.string() + " (delete it to start afresh)");
    if (file.text("settings") != settings_) return std::nullopt;
    return file;
}

void Kept::save(io::Tensors& file) const {
    file.set_text("settings", settings_);
    std::filesystem::create_directories(path_.parent_path());
    file.write(path_);
}

void Kept::discard() const {
    std::filesystem::remove(path_);
}

}  // namespace support
