#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <threebody/io/spectrum_file.hpp>
#include <threebody/spectral/diagnostics.hpp>

#include "cli/spectral/common.hpp"
#include "cli/spectral/detect_report.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody::spectral;

namespace {

struct DetectCommand {
    SpectrumInput input;
    DetectOptions test;
    bool all_permutations = false;
    DiagnosticOptions diagnostics;
    std::string out;
};

Detection test_file(const threebody::io::SpectrumFile& file, const DetectOptions& options) {
    support::ProgressBar bar("Permuting");
    try {
        return detect_in_file(file, options, [&](double share) { bar.update(share); });
    } catch (const threebody::io::WrongSampleSize& error) {
        refuse_with_remedy(error);
    }
}

/// What the test has assumed, or left out.
std::vector<std::string> detection_notes(const Detection& found) {
    std::vector<std::string> notes;
    if (found.permutations == 0) {
        notes.emplace_back(
            "without the data matrix the noise is taken as white and Gaussian, so heavy tails and "
            "unequal variances count as signal");
        if (found.spectrum.eigenvalues().back() == 0)
            notes.emplace_back("so do the zero eigenvalues of constant or dependent variables");
    }
    if (const std::vector<std::size_t>& constant = found.constant_columns; !constant.empty()) {
        const std::size_t listed = std::min<std::size_t>(constant.size(), 10);
        std::string& note = notes.emplace_back("constant columns are left out:");
        for (std::size_t i = 0; i < listed; ++i)
            note += fmt::format("{} {}", i > 0 ? "," : "", constant[i] + 1);
        if (constant.size() > listed) note += fmt::format(" and {} more", constant.size() - listed);
    }
    return notes;
}

Report run(DetectCommand options, const Common& common) {
    numerics::require(options.test.level < 1, "--level is a chance, such as 0.05");
    options.test.stop_early = !options.all_permutations;
    options.diagnostics.seed = options.test.seed;
    const threebody::io::SpectrumFile file = options.input.read();
    const Detection found = test_file(file, options.test);
    const SampleSpectrum& spectrum = found.spectrum;
    const bool permuted = found.permutations > 0;

    Report report{options.input.settings(file), {}};
    report.settings.update({{"level", options.test.level},
                            {"seed", options.test.seed},
                            {"permutations", permuted ? options.test.most_permutations() : 0},
                            {"all_permutations", options.all_permutations},
                            {"draws", options.diagnostics.draws},
                            {"smoothing", options.diagnostics.estimate.smoothing}});
    add_verdict(report, found, permuted ? spectrum.degrees() + 1 : options.input.options.samples,
                options.test.level);
    std::vector<std::string> notes = detection_notes(found);

    std::optional<Diagnostics> diagnostics;
    if (options.diagnostics.draws > 0) {
        support::ProgressBar bar("Noise bands");
        diagnostics =
            diagnose(spectrum, options.diagnostics, [&](double done) { bar.update(done); });
        if (diagnostics) {
            add_diagnostics(report, *diagnostics, options.diagnostics);
        } else {
            notes.emplace_back("this spectrum is too small for RG diagnostics");
        }
    }
    add_notes(report, &file, notes);
    report.add_table(options.out, {{"eigenvalue", spectrum.eigenvalues()}});
    if (!common.plot.empty()) report.plot = detection_picture(found, diagnostics);
    return report;
}

}  // namespace

void add_detect(CLI::App& app) {
    const auto options = std::make_shared<DetectCommand>();
    CLI::App& command =
        add_command(app, "detect", "Whether a data matrix holds a signal, or only noise",
                    "detect data.csv --level 0.01 --plot spectrum.png",
                    [=](const Common& common) { return run(*options, common); });
    options->input.add_to(command)->required();
    command.add_option("--level", options->test.level, "The chance of a false alarm")
        ->transform(positive_number());
    command
        .add_option("--permutations", options->test.permutations,
                    "At most so many (5 / level - 1, and at least 199)")
        ->transform(whole_number(1, threebody::spectral::limits::permutations))
        ->default_str("");
    command.add_flag("--all-permutations", options->all_permutations,
                     "Go on when the verdict is certain, for finer p-values");
    command
        .add_option("--draws", options->diagnostics.draws,
                    "Draws of noise for the RG diagnostics; 0 skips them")
        ->transform(whole_number(0, 100'000));
    command
        .add_option("--smoothing", options->diagnostics.estimate.smoothing,
                    "Of the density behind their dimensions")
        ->transform(positive_number());
    add_seed_option(command, options->test.seed);
    add_output(command, "--out", options->out, "Write the eigenvalues as CSV");
}

}  // namespace cli
