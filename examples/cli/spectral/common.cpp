#include "cli/spectral/common.hpp"

#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "support/progress.hpp"

namespace cli {

using threebody::io::SpectrumKind;

CLI::Option* SpectrumInput::add_to(CLI::App& command) {
    CLI::Option* file = add_input(
        command, "FILE", name,
        "A table or .npy: data with one sample a row, a covariance matrix, or eigenvalues");
    add_dialect_options(command, options.dialect);
    const auto set_kind = [this](const std::string& word) {
        for (const auto kind :
             {SpectrumKind::data, SpectrumKind::covariance, SpectrumKind::eigenvalues}) {
            if (word == threebody::io::name(kind)) options.kind = kind;
        }
    };
    command
        .add_option_function<std::string>(
            "--input", set_kind,
            "What it holds; by default a list is eigenvalues, and a symmetric matrix a covariance")
        ->check(CLI::IsMember({"auto", "data", "covariance", "eigenvalues"}))
        ->default_str("auto")
        ->needs(file);
    add_list(command, "--columns", options.columns, "Read only these, by name or number")
        ->needs(file);
    command.add_flag("--transpose", options.transpose, "The samples are the columns")->needs(file);
    command
        .add_option("--variables", options.variables,
                    "Number of variables, if a list of eigenvalues omits its zeros")
        ->transform(whole_number(2, 1'000'000'000))
        ->default_str("")
        ->needs(file);
    command
        .add_flag("--zero-mean", options.zero_mean,
                  "No mean was subtracted for this covariance or these eigenvalues")
        ->needs(file);
    command
        .add_option("--samples", options.samples,
                    "Number of samples, where there is no data matrix")
        ->transform(whole_number(3, 1'000'000'000'000))
        ->default_str("");
    return file;
}

threebody::io::SpectrumFile SpectrumInput::read() const {
    support::ProgressBar bar("Eigenvalues");
    try {
        return threebody::io::read_spectrum_file(name, options,
                                                 [&](double share) { bar.update(share); });
    } catch (const threebody::io::WrongSampleSize& error) {
        refuse_with_remedy(error);
    }
}

nlohmann::json SpectrumInput::settings(const threebody::io::SpectrumFile& file) const {
    std::string header = "auto";
    if (options.dialect.header) header = *options.dialect.header ? "yes" : "no";
    return {{"file", name},
            {"input", threebody::io::name(file.kind)},
            {"header", header},
            {"columns", options.columns},
            {"transpose", options.transpose},
            {"zero_mean", options.zero_mean}};
}

void refuse_with_remedy(const threebody::io::WrongSampleSize& error) {
    const char* const remedy = error.kind == SpectrumKind::data
                                   ? "leave out --samples, --variables and --zero-mean"
                                   : "give it with --samples";
    throw std::invalid_argument(fmt::format("{}; {}", error.what(), remedy));
}

nlohmann::json box_json(const threebody::spectral::Box& box) {
    nlohmann::json axes = nlohmann::json::array();
    for (const auto& [low, high, cells] : {box.leading, box.quartic, box.sextic})
        axes.push_back({{"low", low}, {"high", high}, {"cells", cells}});
    return axes;
}

std::string box_text(const threebody::spectral::Box& box) {
    std::string text;
    for (const auto& [low, high, cells] : {box.leading, box.quartic, box.sextic})
        text += fmt::format("{}[{:g}, {:g}]", text.empty() ? "" : " x ", low, high);
    return text;
}

void add_notes(Report& report, const threebody::io::SpectrumFile* file,
               std::vector<std::string> notes) {
    if (file != nullptr && file->constant_variables > 0)
        notes.insert(notes.begin(),
                     fmt::format("constant variables left out: {}", file->constant_variables));
    for (const std::string& note : notes) report.summary += "Note: " + note + ".\n";
    if (file != nullptr) {
        // The summary gets the reader's own notes with its account.
        report.reading = file->reading;
        notes.insert(notes.begin(), file->reading.notes.begin(), file->reading.notes.end());
    }
    report.results["notes"] = notes;
}

}  // namespace cli
