#pragma once

#include <functional>
#include <string>
#include <vector>

#include <threebody/io/csv.hpp>

namespace support {

/// A file that is yet to be written.
struct Output {
    threebody::io::Path name;
    std::function<void(threebody::io::FileWriter&)> write;
};

[[nodiscard]] Output bytes_output(threebody::io::Path name, std::string bytes);
[[nodiscard]] Output csv_output(threebody::io::Path name,
                                std::vector<threebody::io::Column> columns);

/// Replaces no file until all are written, so a failure or a stop leaves the old ones as they were.
void write_together(const std::vector<Output>& outputs);

}  // namespace support
