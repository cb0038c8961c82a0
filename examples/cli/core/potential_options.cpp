#include "cli/core/potential_options.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/resample.hpp>

namespace cli {

using namespace threebody;

namespace {

/// Whether a column is named like V, E or energy. `value` says nothing, and V2 is R's second
/// column.
bool is_named_as_energy(const io::Field& column) {
    const std::string name = boost::to_lower_copy(column.name);
    if (name.starts_with("value") || name == fmt::format("v{}", column.index + 1)) return false;
    return name.starts_with('v') || name.starts_with('e');
}

double power_law_strength(const PotentialOptions& options) {
    return options.strength.value_or(std::exp(8 * options.displacement));
}

}  // namespace

void PotentialOptions::add_to(CLI::App& command) {
    pair.add_to(command, "A row `r U` gives U = 2mV on the step that ends at r");
    command.get_option("--hbar2-over-m")
        ->description("The table holds V, and this is hbar^2/m of one particle");
    auto* table = command.get_option("FILE");
    command.add_option("--r-max", r_max, "Where the grid of a model ends (at twice its range)")
        ->transform(positive_number())
        ->needs("--model");
    command
        .add_flag(
            "--smooth", smooth,
            "The rows are samples of a smooth potential; resample them onto a logarithmic grid")
        ->needs(table);
    auto* law = command.add_option("--power", power, "Instead of a table, U = -exp(8s) / r^POWER")
                    ->transform(finite_number())
                    ->excludes("FILE", "--model", "--hbar2-over-m", "--mass", "--scale");
    auto* shift = command.add_option("--displacement", displacement, "Its s")
                      ->transform(finite_number())
                      ->needs(law);
    command.add_option("--strength", strength, "Its factor, in place of exp(8s)")
        ->transform(finite_number())
        ->needs(law)
        ->excludes(shift);
    add_grid_options(command, shape);
    command.get_option("--steps")->description(
        "Steps of the grid for --power, --model or --smooth");
    command.get_option("--log-range")
        ->description("Its range of ln r; for --smooth it reaches the first row if that has r > 0");
    command.parse_complete_callback([this, &command] {
        numerics::require(!pair.name().empty() || power,
                          "coupling needs a table, --model or --power");
        numerics::require(pair.file.empty() || smooth ||
                              command.count("--steps") + command.count("--log-range") == 0,
                          "--steps and --log-range need --power, --model or --smooth");
        if (smooth && command.count("--log-range") == 0) shape.log_range = 0;
    });
}

Potential<double> PotentialOptions::potential() const {
    if (power)
        return sample(shape.grid(),
                      [&](double r) { return -power_law_strength(*this) / std::pow(r, *power); });
    if (!pair.model.empty()) {
        const faddeev::PairPotential model = pair.smooth();
        return resample(log_grid<double>(shape.steps, shape.log_range,
                                         r_max ? *r_max : 2 * faddeev::range(model)),
                        [&](double r) { return energy_unit() * model.v(r); });
    }
    io::RadialTable table = pair.table(smooth);
    const io::Field& column = table.reading.columns.back();
    numerics::require(pair.mass_term() || !is_named_as_energy(column), pair.file, ": the column \"",
                      column.name,
                      "\" seems to hold V, so give --hbar2-over-m, or --mass with its units; if it "
                      "holds U = 2mV, name it U or say --hbar2-over-m 2");
    for (double& value : table.values) value *= energy_unit();
    if (!smooth) return {std::move(table.radii), std::move(table.values)};

    const SmoothTable function(table.radii, table.values);
    const double first = table.radii.front();
    const double covered = std::log(table.radii.back() / first);
    numerics::require(shape.log_range <= covered, "--log-range: the table covers only a range of ",
                      covered);
    const double automatic = first > 0 ? covered : search::GridShape().log_range;
    return resample(log_grid<double>(shape.steps, shape.log_range > 0 ? shape.log_range : automatic,
                                     table.radii.back()),
                    function);
}

std::string PotentialOptions::name() const {
    return power ? fmt::format("U = {:.6g} / r^{}", -power_law_strength(*this), *power)
                 : pair.name();
}

nlohmann::json PotentialOptions::json() const {
    if (power) return {{"power", *power}, {"strength", power_law_strength(*this)}};
    nlohmann::json settings = pair.json();
    settings["smooth"] = smooth;
    return settings;
}

}  // namespace cli
