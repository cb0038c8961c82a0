#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <threebody/io/tensors.hpp>

namespace support {

/// A model or checkpoint in $XDG_CACHE_HOME/threebody, under a key made of all that it depends on.
/// If the cache cannot be used, that is a warning, and the file is kept in memory for this run.
/// Under MPI, only the root may save and discard.
class Kept {
public:
    Kept(const std::string& kind, const nlohmann::json& settings);

    /// The file's bytes, or none if nothing is kept.
    [[nodiscard]] std::string bytes() const;

    /// Nothing if the bytes are empty or from other settings. Throws if they are damaged.
    [[nodiscard]] std::optional<threebody::io::Tensors> open(std::string bytes) const;

    [[nodiscard]] std::optional<threebody::io::Tensors> load() const { return open(bytes()); }

    /// Stamps the file with the settings, and writes it. A stop waits for that.
    void save(threebody::io::Tensors& file) const;

    void discard() const;

private:
    std::string settings_;
    threebody::io::Path path_;
};

}  // namespace support
