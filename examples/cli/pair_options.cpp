#include "pair_options.hpp"

#include <cmath>

#include <fmt/format.h>

#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/tabulated.hpp>

#include "support/progress.hpp"
#include "support/statistics.hpp"

namespace cli {

using namespace threebody;

void PairOptions::add_to(CLI::App& command, const std::string& rows) {
    auto* table = command.add_option("FILE", file, "A table, or - for standard input. " + rows);
    std::vector<std::string> names;
    names.reserve(faddeev::models.size());
    for (const faddeev::Model& known : faddeev::models) names.emplace_back(known.name);
    command.add_option("--model", model, "A built-in potential, in place of a table")
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->excludes(table);
    add_list(command, "--columns", columns, "The radius and the potential, by name or number")
        ->needs(table);
    command
        .add_option("--hbar2-over-m", hbar2_over_m,
                    "hbar^2/m of one particle, in the units after conversion")
        ->check(positive_number());
    command
        .add_option("--shift", shift,
                    "Subtract this from the table's values first; `tail` takes its last value")
        ->needs(table);
    command.add_option("--length-factor", length_factor, "Multiply the table's radii by this")
        ->check(positive_number())
        ->needs(table);
    command.add_option("--energy-factor", energy_factor, "Multiply its values by this")
        ->check(positive_number())
        ->needs(table);
    command.add_option("--scale", scale, "Multiply the strength of the potential by this")
        ->check(finite_number());
}

io::RadialTable PairOptions::table(bool allow_origin) const {
    io::RadialTable rows = io::radial_table(io::Table::read(file), {columns, allow_origin});
    support::check_interrupt();  // Ctrl-C ends standard input early
    const double zero =
        shift == "tail" ? rows.values.back() : io::detail::parse_number(shift).value_or(NAN);
    detail::require(std::isfinite(zero), "--shift: \"", shift, "\" is neither a number nor `tail`");
    for (double& radius : rows.radii) radius *= length_factor;
    for (double& value : rows.values) value = (value - zero) * energy_factor * scale;
    return rows;
}

faddeev::PairPotential PairOptions::smooth() const {
    detail::require(!name().empty(), "give a table of r and V, or --model");
    const std::optional<double> mass = mass_term();
    if (!mass)
        detail::refuse(
            "a table needs --hbar2-over-m: hbar^2/m of one particle, in the table's units");
    if (!model.empty()) return faddeev::scaled({faddeev::model(model).v, *mass}, scale);
    const io::RadialTable rows = table(true);
    try {
        return faddeev::tabulated(rows.radii, rows.values, *mass);
    } catch (const std::invalid_argument& fault) {
        const bool tail = std::string_view(fault.what()).find("shift") != std::string_view::npos;
        detail::refuse(file, ": ", fault.what(), tail ? ", as with --shift tail" : "");
    }
}

std::optional<double> PairOptions::mass_term() const {
    return hbar2_over_m || model.empty() ? hbar2_over_m : faddeev::model(model).hbar2_over_m;
}

std::string PairOptions::heading() const {
    std::string text = name();
    if (scale != 1) text += fmt::format(" times {}", scale);
    text += fmt::format(", hbar^2/m = {}", mass_term().value_or(NAN));
    if (model.empty()) return text + "; errors leave out those of the table\n";
    return text + fmt::format(", in {} and {}\n", faddeev::model(model).energy_unit,
                              faddeev::model(model).length_unit);
}

std::string PairOptions::labels(const std::string& length, const std::string& energy) const {
    const auto label = [&](const std::string& quantity, std::string_view faddeev::Model::* unit) {
        return support::literal(
            model.empty() ? quantity
                          : fmt::format("{} [{}]", quantity, faddeev::model(model).*unit));
    };
    return fmt::format(
        "set title {} noenhanced\nset xlabel {} noenhanced\nset ylabel {} noenhanced\n",
        support::literal(name()), label(length, &faddeev::Model::length_unit),
        label(energy, &faddeev::Model::energy_unit));
}

nlohmann::json PairOptions::json() const {
    nlohmann::json settings{{"hbar2_over_m", or_null(mass_term())}, {"scale", scale}};
    if (model.empty()) {
        settings.update({{"file", file},
                         {"columns", columns},
                         {"shift", shift},
                         {"length_factor", length_factor},
                         {"energy_factor", energy_factor}});
    } else {
        settings.update({{"model", model},
                         {"energy_unit", faddeev::model(model).energy_unit},
                         {"length_unit", faddeev::model(model).length_unit}});
    }
    return settings;
}

nlohmann::json level_json(const faddeev::Level& level) {
    return {{"energy", level.energy}, {"error", level.error}, {"rms_radius", level.rms_radius}};
}

std::string level_lines(const std::string& kind, const std::vector<faddeev::Level>& levels) {
    if (levels.empty()) return fmt::format("{:<10} none\n", kind);
    std::string text;
    for (int index = 0; const auto& [energy, error, radius, from_table] : levels) {
        const int digits = error > 0 && error < -energy
                               ? std::min(13, 2 + static_cast<int>(std::log10(-energy / error)))
                               : 4;
        text += fmt::format("{:<10} E = {:<18.{}g} +- {:<8.1e} rms radius {:.{}g}\n",
                            fmt::format("{} {}", kind, index++), energy, digits, error, radius,
                            digits - 2);
    }
    return text;
}

std::vector<support::Column> level_columns(const std::vector<faddeev::Level>& levels) {
    using faddeev::Level, support::each;
    return {
        {"level", each(support::numbered(levels.size()), [](double number) { return number - 1; })},
        {"energy", each(levels, &Level::energy)},
        {"error", each(levels, &Level::error)},
        {"rms_radius", each(levels, &Level::rms_radius)}};
}

}  // namespace cli
