#include "cli/faddeev/pair_options.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <threebody/faddeev/units.hpp>
#include <threebody/io/number.hpp>

#include "support/number_lists.hpp"

namespace cli {

using namespace threebody;

namespace {

constexpr const char* lennard_jones_name = "lennard-jones";
constexpr const char* morse_name = "morse";

/// Accepts the name of a unit, and spells it as the library does.
CLI::Validator unit_name(const faddeev::Unit& (*find)(std::string_view)) {
    return {[find](std::string& text) {
                try {
                    text = find(text).name;
                    return std::string();
                } catch (const std::invalid_argument& fault) {
                    return std::string(fault.what());
                }
            },
            ""};
}

}  // namespace

void PairOptions::add_to(CLI::App& command, const std::string& rows) {
    add_input(command, "FILE", file, "A table, or - for standard input. " + rows);
    add_model_options(command);
    add_table_options(command);
    add_unit_options(command);
    command.add_option("--scale", scale, "Multiply the strength of the potential by this")
        ->transform(finite_number());
}

void PairOptions::add_model_options(CLI::App& command) {
    std::vector<std::string> names{lennard_jones_name, morse_name};
    for (const faddeev::Model& known : faddeev::models) names.emplace_back(known.name);
    command.add_option("--model", model, "A built-in potential, in place of a table")
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->excludes("FILE");
    const auto parameter = [&](const char* name, std::optional<double>& value,
                               const char* purpose) {
        command.add_option(name, value, purpose)->transform(positive_number())->needs("--model");
    };
    parameter("--depth", depth_, "The depth of the lennard-jones or morse well");
    parameter("--sigma", sigma_, "The radius at which lennard-jones passes through 0");
    parameter("--r-min", minimum_, "The radius of the minimum of morse");
    parameter("--steepness", steepness_, "The a in exp(-a (r - r_min)) of morse");
}

void PairOptions::add_table_options(CLI::App& command) {
    add_dialect_options(command, dialect_);
    add_list(command, "--columns", columns_, "The radius and the potential, by name or number")
        ->needs("FILE");
    command
        .add_option(
            "--shift", shift_,
            "Subtract this from the table's values first; `tail` is the constant they tend to")
        ->needs("FILE");
    command.add_option("--length-factor", length_factor_, "Multiply the table's radii by this")
        ->transform(positive_number())
        ->needs("FILE");
    command.add_option("--energy-factor", energy_factor_, "Multiply its values by this")
        ->transform(positive_number())
        ->needs("FILE");
    add_list(command, "--dispersion", dispersion_,
             "C6,C8,... of its tail -C6/r^6 - C8/r^8 - ..., after conversion (it is fitted)")
        ->needs("FILE");
}

void PairOptions::add_unit_options(CLI::App& command) {
    command
        .add_option("--hbar2-over-m", hbar2_over_m,
                    "hbar^2/m of one particle, in the units after conversion")
        ->transform(positive_number());
    command.add_option("--mass", mass_, "In its place, the mass of one particle in u")
        ->transform(positive_number())
        ->excludes("--hbar2-over-m");
    command
        .add_option("--length-unit", units_.length,
                    "Of the potential and the results: angstrom, bohr, nm, pm or fm")
        ->transform(unit_name(faddeev::length_unit));
    command
        .add_option(
            "--energy-unit", units_.energy,
            "The same: K, mK, cm-1, meV, eV, keV, MeV, hartree, kJ/mol, kcal/mol, MHz or GHz")
        ->transform(unit_name(faddeev::energy_unit));
}

const faddeev::Model* PairOptions::fixed_model() const {
    return model.empty() || model == lennard_jones_name || model == morse_name
               ? nullptr
               : &faddeev::model(model);
}

PairOptions::Units PairOptions::units() const {
    const faddeev::Model* known = fixed_model();
    if (!known) return units_;
    return {units_.length.empty() ? std::string(known->length_unit) : units_.length,
            units_.energy.empty() ? std::string(known->energy_unit) : units_.energy};
}

faddeev::PairPotential PairOptions::fixed_potential() const {
    const faddeev::Model& known = *fixed_model();
    if (!mass_ && units_.length.empty() && units_.energy.empty()) return known.potential();
    numerics::require(known.has_units(), "--model ", model,
                      " has no physical units, so it takes neither a mass nor units");
    return known.potential(faddeev::length_unit(units().length),
                           faddeev::energy_unit(units().energy));
}

std::optional<double> PairOptions::mass_term() const {
    if (hbar2_over_m) return hbar2_over_m;
    const std::optional<double> own =
        fixed_model() ? std::optional(fixed_potential().hbar2_over_m) : std::nullopt;
    if (!mass_) return own;
    const auto [length, energy] = units();
    numerics::require(!length.empty() && !energy.empty(),
                      "--mass needs --length-unit and --energy-unit");
    return faddeev::hbar2_over_m(*mass_, faddeev::length_unit(length),
                                 faddeev::energy_unit(energy));
}

faddeev::PairPotential PairOptions::model_potential(double mass_term) const {
    if (model == lennard_jones_name) {
        numerics::require(depth_ && sigma_ && !minimum_ && !steepness_,
                          "--model lennard-jones takes --depth and --sigma");
        return faddeev::LennardJones{*depth_, *sigma_}.potential(mass_term);
    }
    if (model == morse_name) {
        numerics::require(depth_ && minimum_ && steepness_ && !sigma_,
                          "--model morse takes --depth, --r-min and --steepness");
        return faddeev::Morse{*depth_, *minimum_, *steepness_}.potential(mass_term);
    }
    numerics::require(!depth_ && !sigma_ && !minimum_ && !steepness_, "--model ", model,
                      " has no parameters; --scale changes its strength");
    faddeev::PairPotential potential = fixed_potential();
    potential.hbar2_over_m = mass_term;
    return potential;
}

io::RadialTable PairOptions::read(bool allow_origin) const {
    io::RadialTable rows =
        io::radial_table(io::Table::read(file, dialect_), {columns_, allow_origin});
    reading_ = rows.reading;
    return rows;
}

faddeev::TableOptions PairOptions::table_options() const {
    const bool tail = shift_ == "tail";
    const double shift = tail ? 0 : io::parse_number(shift_).value_or(NAN);
    numerics::require(std::isfinite(shift), "--shift: \"", shift_,
                      "\" is neither a number nor `tail`");
    const faddeev::TableOptions options{.shift = shift,
                                        .from_threshold = tail,
                                        .length_factor = length_factor_,
                                        .energy_factor = energy_factor_,
                                        .dispersion = dispersion_};
    return faddeev::scaled(options, scale);
}

io::RadialTable PairOptions::table(bool samples) const {
    io::RadialTable rows = read(samples);
    faddeev::convert_rows(rows.radii, rows.values,
                          samples ? faddeev::RowKind::samples : faddeev::RowKind::steps,
                          table_options());
    return rows;
}

faddeev::PairPotential PairOptions::smooth() const {
    numerics::require(!name().empty(), "give a table of r and V, or --model");
    const std::optional<double> mass = mass_term();
    if (!mass) {
        numerics::refuse(
            model.empty() ? "a table" : model,
            " needs --hbar2-over-m, which is hbar^2/m of one particle in its units, or "
            "--mass with --length-unit and --energy-unit");
    }
    if (!model.empty()) return faddeev::scaled(model_potential(*mass), scale);
    const io::RadialTable rows = read(true);
    const faddeev::TableOptions options = table_options();
    try {
        auto [potential, placeholders, flat_tail] =
            faddeev::interpolate_table(rows.radii, rows.values, *mass, options);
        found_ = {placeholders, flat_tail, potential.threshold_known()};
        return std::move(potential);
    } catch (const faddeev::UnknownThreshold& fault) {
        numerics::refuse(file, ": ", fault.what(),
                         ". Without --shift, the levels count from the table's own zero");
    } catch (const std::invalid_argument& fault) {
        numerics::refuse(file, ": ", fault.what());
    }
}

faddeev::PairPotential PairOptions::smooth_to_threshold() const {
    faddeev::PairPotential potential = smooth();
    try {
        faddeev::require_threshold(potential);
    } catch (const faddeev::UnknownThreshold& fault) {
        refuse(fault);
    }
    return potential;
}

std::string PairOptions::advice() const {
    return found_.flat_tail && !found_.threshold_known
               ? fmt::format(" Its tail is flat at {:.7g}, which --shift tail makes the zero.",
                             *found_.flat_tail)
               : "";
}

void PairOptions::refuse(const faddeev::UnknownThreshold& fault) const {
    numerics::refuse(file, ": ", fault.what(), '.', advice());
}

std::string PairOptions::heading() const {
    std::string text = name();
    if (scale != 1) text += fmt::format(" times {}", scale);
    text += fmt::format(", hbar^2/m = {:.10g}", mass_term().value_or(NAN));
    if (const auto [length, energy] = units(); !length.empty() && !energy.empty())
        text += fmt::format(", in {} and {}", energy, length);
    text += '\n';
    if (found_.placeholders == 1) text += "The first row is a placeholder, and is left out.\n";
    if (found_.placeholders > 1) {
        text += fmt::format("The first {} rows are placeholders in the core, and are left out.\n",
                            found_.placeholders);
    }
    if (!found_.threshold_known) {
        text += "The table does not go to zero, so only levels below its end are given." +
                advice() + '\n';
    } else if (shift_ == "tail" && found_.flat_tail) {
        text += fmt::format("Energies count from its tail, at {:.10g}.\n", *found_.flat_tail);
    }
    return text;
}

std::string PairOptions::labels(const std::string& length, const std::string& energy) const {
    const auto label = [](const std::string& quantity, const std::string& unit) {
        return support::literal(unit.empty() ? quantity : fmt::format("{} [{}]", quantity, unit));
    };
    return fmt::format(
        "set title {} noenhanced\nset xlabel {} noenhanced\nset ylabel {} noenhanced\n",
        support::literal(name()), label(length, units().length), label(energy, units().energy));
}

nlohmann::json PairOptions::json() const {
    nlohmann::json settings{{"hbar2_over_m", or_null(mass_term())}, {"scale", scale}};
    if (model.empty()) {
        settings.update({{"file", file},
                         {"columns", columns_},
                         {"shift", shift_},
                         {"length_factor", length_factor_},
                         {"energy_factor", energy_factor_},
                         {"dispersion", dispersion_},
                         {"placeholder_rows", found_.placeholders},
                         {"flat_tail", or_null(found_.flat_tail)},
                         {"threshold_known", found_.threshold_known}});
    } else {
        settings["model"] = model;
    }
    for (const auto& [key, value] : {std::pair{"mass", mass_},
                                     {"depth", depth_},
                                     {"sigma", sigma_},
                                     {"r_min", minimum_},
                                     {"steepness", steepness_}}) {
        if (value) settings[key] = *value;
    }
    const auto [length, energy] = units();
    if (!length.empty()) settings["length_unit"] = length;
    if (!energy.empty()) settings["energy_unit"] = energy;
    return settings;
}

nlohmann::json level_json(const faddeev::Level& level) {
    return {{"energy", level.energy},
            {"error", level.error},
            {"rms_radius", level.rms_radius},
            {"table_error", level.table_error}};
}

std::string level_lines(const std::string& kind, const std::vector<faddeev::Level>& levels) {
    if (levels.empty()) return fmt::format("{:<10} none\n", kind);
    std::string text;
    for (int index = 0; const auto& [energy, error, radius, from_table] : levels) {
        const double ratio = std::abs(energy) / error;
        const int digits =
            error > 0 && ratio > 100 ? std::min(13, 2 + static_cast<int>(std::log10(ratio))) : 4;
        const std::string share = from_table > 0 ? fmt::format("(table {:.1e})  ", from_table) : "";
        text += fmt::format("{:<10} E = {:<18.{}g} +- {:<8.1e} {}rms radius {:.{}g}\n",
                            fmt::format("{} {}", kind, index++), energy, digits, error, share,
                            radius, digits - 2);
    }
    return text;
}

std::vector<support::Column> level_columns(const std::vector<faddeev::Level>& levels) {
    using faddeev::Level, support::each;
    return {
        {"level", each(support::numbered(levels.size()), [](double number) { return number - 1; })},
        {"energy", each(levels, &Level::energy)},
        {"error", each(levels, &Level::error)},
        {"rms_radius", each(levels, &Level::rms_radius)},
        {"table_error", each(levels, &Level::table_error)}};
}

}  // namespace cli
