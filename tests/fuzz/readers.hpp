#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

#include <threebody/io/basis_table.hpp>
#include <threebody/io/data_matrix.hpp>
#include <threebody/io/model_file.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/io/radial_table.hpp>
#include <threebody/io/search_file.hpp>

#include "support/folder.hpp"

namespace test {

/// A model with its checksum put right, as a lying file would have it.
inline std::string with_true_checksum(const std::string& bytes) {
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    if (length > bytes.size() - sizeof length || length > 10'000) return bytes;
    auto header = nlohmann::json::parse(bytes.substr(sizeof length, length), nullptr, false);
    if (!header.is_object() || !header["__metadata__"].is_object()) return bytes;
    const std::string data = bytes.substr(sizeof length + length);
    header["__metadata__"].erase("checksum");
    const std::string sum = threebody::io::checksum({header.dump(), data});
    header["__metadata__"]["checksum"] = sum;
    const std::string text = header.dump();
    length = text.size();
    std::string result(sizeof length, '\0');
    std::memcpy(result.data(), &length, sizeof length);
    return result + text + data;
}

/// Gives the bytes to each reader of their kind, and returns how many took them. A reader may
/// refuse them with std::invalid_argument, and do nothing worse.
inline int read_anything(const std::string& bytes) {
    namespace io = threebody::io;
    int accepted = 0;
    const auto attempt = [&](auto read) {
        try {
            static_cast<void>(read());
            ++accepted;
        } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): a refusal is fine
        }
    };
    if (bytes.starts_with("\x93NUM")) {
        static const support::Folder folder;
        std::ofstream(folder / "a.npy", std::ios::binary) << bytes;
        attempt([&] { return io::load_npy(folder / "a.npy"); });
        attempt([&] { return io::read_matrix(folder / "a.npy"); });
    } else if (bytes.size() > 8 && bytes[8] == '{' && bytes[7] == '\0') {
        const std::string model = with_true_checksum(bytes);
        attempt([&] {
            const auto codec = io::load_codec({model, "model"});
            return codec->decode(threebody::ml::Rows<>::Zero(1, codec->latent_size()));
        });
        attempt([&] { return io::load_populations({model, "checkpoint"}); });
    } else {
        for (const io::Dialect& dialect : {io::Dialect(),
                                           {.delimiter = ' ', .header = true},
                                           {.decimal = ',', .header = false, .first_line = 2}}) {
            attempt([&] { return io::radial_table({bytes, "table", dialect}); });
            attempt([&] { return io::basis_table({bytes, "table", dialect}); });
            attempt([&] { return io::data_matrix({bytes, "table", dialect}); });
        }
    }
    return accepted;
}

}  // namespace test
