#pragma once

#include <functional>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <threebody/io/tensors.hpp>

namespace support {

/// A hash of the library's sources that train or search. The build makes it by hash_sources.cmake.
[[nodiscard]] const char* source_hash();

/// A model or checkpoint in $XDG_CACHE_HOME/threebody. It is named after its settings.
/// If the cache cannot be used, that is a warning, and the entry stays in memory for this run.
/// Under MPI, only the root may make, save and discard.
class CacheEntry {
public:
    /// The settings must cover all that the contents depend on, apart from the code.
    CacheEntry(const std::string& kind, const nlohmann::json& settings);

    /// The stored file, or else the result of `make`, which it saves with the `source_hash`. A
    /// build from other sources makes it anew.
    [[nodiscard]] threebody::io::Tensors load_or_make(
        const std::function<threebody::io::Tensors()>& make) const;

    /// Nothing if there is no valid file. Throws std::invalid_argument if it is damaged.
    [[nodiscard]] std::optional<threebody::io::Tensors> load() const { return open(bytes()); }

    /// The two halves of `load`, for a root that reads for all ranks. No file gives no bytes.
    [[nodiscard]] std::string bytes() const;
    [[nodiscard]] std::optional<threebody::io::Tensors> open(std::string bytes) const;

    /// Writes a checkpoint, from which any later build goes on. A stop waits for that.
    void save(threebody::io::Tensors file) const;

    void discard() const;

private:
    void write(const std::string& bytes) const;

    threebody::io::Path path_;
    std::string settings_;
    std::string settings_and_sources_;
};

}  // namespace support
