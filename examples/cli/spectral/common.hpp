#pragma once

#include <string>
#include <vector>

#include <threebody/io/spectrum_file.hpp>
#include <threebody/spectral/region.hpp>

#include "cli/command.hpp"

// What `flow` and `detect` share.

namespace cli {

/// The argument FILE, and the options that say how to read it.
struct SpectrumInput {
    std::string name;
    threebody::io::SpectrumFileOptions options;

    /// Returns FILE.
    CLI::Option* add_to(CLI::App& command);
    [[nodiscard]] threebody::io::SpectrumFile read() const;
    [[nodiscard]] nlohmann::json settings(const threebody::io::SpectrumFile& file) const;
};

/// Throws the library's refusal again, with the options that settle it.
[[noreturn]] void refuse_with_remedy(const threebody::io::WrongSampleSize& error);

[[nodiscard]] nlohmann::json box_json(const threebody::spectral::Box& box);
[[nodiscard]] std::string box_text(const threebody::spectral::Box& box);

/// Ends a report with the account of its file, if it has one, and with these further notes.
void add_notes(Report& report, const threebody::io::SpectrumFile* file,
               std::vector<std::string> notes);

}  // namespace cli
