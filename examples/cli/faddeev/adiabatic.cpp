#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/inverse_square.hpp>
#include <threebody/faddeev/zero_range.hpp>

#include "cli/faddeev/pair_options.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

Report inverse_square_report(double g) {
    const double square = faddeev::inverse_square_eigenvalue(g);
    const std::optional<double> s0 = faddeev::inverse_square_s0(g);
    const double critical = faddeev::critical_inverse_square();
    return {
        {{"inverse_square", g}},
        {{"lambda", square - 4}, {"s0", or_null(s0)}, {"critical_strength", critical}},
        fmt::format("V = -(hbar^2/m) {} / r^2 has lambda = {:.12g} at every R\n", g, square - 4) +
            (s0 ? fmt::format("A limit cycle with s0 = {:.12g}\n", *s0)
                : fmt::format("No limit cycle: it needs g > {:.13g}\n", critical))};
}

struct AdiabaticCommand {
    PairOptions source;
    faddeev::AdiabaticOptions options;
    std::vector<double> radii;
    std::optional<double> inverse_length;
    std::optional<double> inverse_square;
    std::string out;

    [[nodiscard]] std::vector<faddeev::Channels> solve() const {
        if (inverse_length) {
            return faddeev::zero_range_channels(
                *inverse_length, source.hbar2_over_m.value_or(1),
                radii.empty() ? faddeev::zero_range_radii(*inverse_length) : radii, options);
        }
        const faddeev::PairPotential potential = source.smooth_to_threshold();
        support::ProgressBar bar("Solving");
        return faddeev::adiabatic(potential,
                                  radii.empty() ? faddeev::adiabatic_radii(potential) : radii,
                                  options, [&](double share) { bar.update(share); });
    }

    [[nodiscard]] Report run(const Common& common) const {
        if (inverse_square) {
            numerics::require(common.plot.empty(),
                              "--inverse-square gives one number, so there is nothing to plot");
            return inverse_square_report(*inverse_square);
        }
        const std::vector<faddeev::Channels> rows = solve();
        Report report{inverse_length ? nlohmann::json{{"zero_range", *inverse_length},
                                                      {"hbar2_over_m", rows.front().hbar2_over_m}}
                                     : source.json(),
                      {{"converged", true}},
                      inverse_length ? fmt::format("Zero range, 1/a = {}\n", *inverse_length)
                                     : source.heading()};
        report.reading = source.reading();
        report.settings.update({{"channels", options.channels}, {"tolerance", options.tolerance}});
        report.summary += fmt::format("{:>12}  lambda of each channel\n", "R");
        for (std::size_t i = 0; const faddeev::Channels& row : rows) {
            report.results["radii"].push_back(row.radius);
            report.results["lambda"].push_back(row.eigenvalues);
            report.results["potentials"].push_back(row.potentials());
            report.results["errors"].push_back(row.error);
            if (!radii.empty() || i++ % 5 == 0)
                report.summary += fmt::format("{:>12.6g}  {:<15.8g}{}\n", row.radius,
                                              fmt::join(row.eigenvalues, " "),
                                              row.converged() ? "" : " not converged");
            if (row.converged()) continue;
            report.results["converged"] = false;
            report.failure = fmt::format("{} at R = {:.6g}", row.failure, row.radius);
        }
        std::vector<support::Column> columns{
            {"radius", support::each(rows, &faddeev::Channels::radius)}};
        for (std::size_t j = 0; j < options.channels; ++j) {
            columns.push_back(
                {fmt::format("lambda{}", j),
                 support::each(rows, [&](const auto& row) { return row.eigenvalues[j]; })});
            columns.push_back(
                {fmt::format("potential{}", j),
                 support::each(rows, [&](const auto& row) { return row.potentials()[j]; })});
        }
        report.add_table(out, columns);
        const std::size_t top = 2 * options.channels + 3;
        report.plot = {.script = source.labels("hyperradius R", "") +
                                 fmt::format("set ylabel 'λ'\nset logscale x\nset yrange "
                                             "[-40:{}]\nset xzeroaxis\nset key above\n"
                                             "plot for [j=0:{}] channels using 1:2+2*j with "
                                             "linespoints ps 0.5 title 'channel '.j\n",
                                             top * top, options.channels - 1),
                       .data = {{"channels", columns}}};
        return report;
    }
};

}  // namespace

void add_adiabatic(CLI::App& app) {
    const auto adiabatic = std::make_shared<AdiabaticCommand>();
    CLI::App& command = add_command(
        app, "adiabatic", "The hyperangular eigenvalues lambda(R) of the S-wave Faddeev equation",
        "adiabatic --model volkov --radii 1,3,10 --channels 4",
        [=](const Common& common) { return adiabatic->run(common); });
    adiabatic->source.add_to(command);
    auto* radii = add_list(command, "--radii", adiabatic->radii,
                           "Hyperradii R1,R2,... (61 from 0.05 to 500 ranges)", positive_number());
    command.add_option("--channels", adiabatic->options.channels, "The number of channels")
        ->transform(whole_number(1, faddeev::AdiabaticOptions::max_channels));
    command
        .add_option("--tolerance", adiabatic->options.tolerance,
                    "Error of lambda, relative to |lambda| + 4")
        ->transform(positive_number());
    auto* out =
        add_output(command, "--out", adiabatic->out, "Write the eigenvalues and potentials as CSV");
    auto* zero = command
                     .add_option("--zero-range", adiabatic->inverse_length,
                                 "In place of a potential, zero range with this 1/a")
                     ->transform(finite_number())
                     ->excludes("FILE", "--model", "--scale");
    command
        .add_option("--inverse-square", adiabatic->inverse_square,
                    "In place of a potential, give s0 for -(hbar^2/m) G / r^2")
        ->transform(finite_number())
        ->excludes("FILE", "--model", "--scale")
        ->excludes(zero, radii, out);
}

}  // namespace cli
