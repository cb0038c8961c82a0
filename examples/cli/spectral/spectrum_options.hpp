#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include <threebody/spectral/region.hpp>

#include "cli/command.hpp"
#include "support/spectra.hpp"

// What `flow` and `detect` share.

namespace cli {

/// Adds FILE, which it returns, and the options that say how to read it.
inline CLI::Option* add_spectrum_file(CLI::App& command, support::SpectrumFile& file) {
    CLI::Option* name = add_input(
        command, "FILE", file.name,
        "A table or .npy: data with one sample a row, a covariance matrix, or eigenvalues");
    add_dialect_options(command, file.dialect);
    for (CLI::Option* option :
         {command
              .add_option("--input", file.kind,
                          "What it holds; by default a list is eigenvalues, and a symmetric matrix "
                          "a covariance")
              ->check(CLI::IsMember({"auto", "data", "covariance", "eigenvalues"})),
          add_list(command, "--columns", file.columns, "Read only these, by name or number"),
          command.add_flag("--transpose", file.transpose, "The samples are the columns"),
          command
              .add_option("--variables", file.variables,
                          "Number of variables, if a list of eigenvalues omits its zeros")
              ->transform(whole_number(2, 1'000'000'000))
              ->default_str(""),
          command.add_flag("--zero-mean", file.zero_mean,
                           "No mean was subtracted for this covariance or these eigenvalues")}) {
        option->needs(name);
    }
    command
        .add_option("--samples", file.samples, "Number of samples, where there is no data matrix")
        ->transform(whole_number(3, 1'000'000'000'000))
        ->default_str("");
    return name;
}

inline nlohmann::json spectrum_settings(const support::SpectrumFile& file,
                                        const std::string& kind) {
    const std::optional<bool> header = file.dialect.header;
    return {{"file", file.name},
            {"input", kind},
            {"header", header ? (*header ? "yes" : "no") : "auto"},
            {"columns", file.columns},
            {"transpose", file.transpose},
            {"zero_mean", file.zero_mean}};
}

inline nlohmann::json box_json(const threebody::spectral::Box& box) {
    nlohmann::json axes = nlohmann::json::array();
    for (const auto& [low, high, cells] : {box.leading, box.quartic, box.sextic})
        axes.push_back({{"low", low}, {"high", high}, {"cells", cells}});
    return axes;
}

inline std::string box_text(const threebody::spectral::Box& box) {
    std::string text;
    for (const auto& [low, high, cells] : {box.leading, box.quartic, box.sextic})
        text += fmt::format("{}[{:g}, {:g}]", text.empty() ? "" : " x ", low, high);
    return text;
}

inline void add_notes(Report& report, const std::vector<std::string>& notes) {
    std::vector<std::string> all =
        report.reading ? report.reading->notes : std::vector<std::string>();
    all.insert(all.end(), notes.begin(), notes.end());
    report.results["notes"] = all;
    for (const std::string& note : notes) report.summary += "Note: " + note + ".\n";
}

}  // namespace cli
