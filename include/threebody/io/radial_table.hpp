#pragma once

#include <numeric>

#include <threebody/io/detail/columns.hpp>

namespace threebody::io {

/// A function of r, by ascending radius.
struct RadialTable {
    std::vector<double> radii;
    std::vector<double> values;
    Reading reading{};
};

struct RadialOptions {
    /// The radius and the value, each by name or number. If empty, they are found by their usual
    /// names, or as the only two columns of numbers.
    std::vector<std::string> columns{};
    bool allow_origin = false;  ///< whether a row may have r = 0
};

namespace detail {

[[nodiscard]] inline std::vector<Field> radial_columns(const Table& table) {
    const Found named = table.find({{"r", "radius", "radii", "distance"},
                                    {"V", "U", "E", "potential", "energy", "potential energy",
                                     "potential_energy", "value", "values"}});
    const std::optional<Field>& radius = named[0];
    // u and e are as often a wave function and an error, and V_eff is as good a name as E.
    const std::string name = named[1] ? named[1]->name : "";
    const auto is_v = [](std::string_view other) { return other.starts_with('V') || other == "v"; };
    const bool has_rival =
        !lower_case(name).starts_with('v') && std::ranges::any_of(table.header(), is_v);
    const auto value = has_rival || name.starts_with('u') || name == "e" ? std::nullopt : named[1];
    if (radius && value) return {*radius, *value};
    std::vector<Field> rest = other_columns(table, {radius, value});
    const std::size_t wanted = radius || value ? 1 : 2;
    if (rest.size() == wanted + 1) {
        // Radii may count like an index, but then no other radii follow them.
        const auto x = table.numbers({rest[0], rest[1]}, 0);
        if (is_index(table, rest[0], x[0]) &&
            (radius || (x[1][0] >= 0 && is_chain(x[1], std::less{}))))
            rest.erase(rest.begin());
    }
    require(rest.size() >= wanted, table.name(),
            ": it needs two columns of numbers, the radius and the potential");
    if (rest.size() > wanted) {
        ask(Setting::columns, table.name(), ": it is not clear which of its ",
            rest.size() + 2 - wanted, " columns of numbers are the radius and the potential");
    }
    return {radius.value_or(rest.front()), value.value_or(rest.back())};
}

}  // namespace detail

/// The rows may come in any order. A radius that is repeated or not positive is reported with its
/// line.
[[nodiscard]] inline RadialTable radial_table(const Table& table,
                                              const RadialOptions& options = {}) {
    const auto columns =
        options.columns.empty() ? detail::radial_columns(table) : table.choose(options.columns);
    numerics::require(columns.size() == 2, "choose two columns, the radius and the potential, not ",
                      columns.size());
    const auto numbers = table.numbers(columns);
    const std::vector<double>& r = numbers[0];
    std::vector<std::size_t> order(r.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(r))
        std::ranges::stable_sort(order, {}, [&](std::size_t row) { return r[row]; });
    RadialTable result{r, numbers[1], table.reading(columns)};
    for (std::size_t i = 0; i < order.size(); ++i) {
        const std::size_t row = order[i];
        if (r[row] < 0 || (r[row] == 0 && !options.allow_origin))
            numerics::refuse(table.place(row), "the radius ", r[row], " is not positive");
        if (i > 0 && r[row] == r[order[i - 1]]) {
            detail::ask(Setting::lines, table.place(row), "the radius ", r[row],
                        " is repeated from line ", table.line(order[i - 1]));
        }
        result.radii[i] = r[row];
        result.values[i] = numbers[1][row];
    }
    return result;
}

}  // namespace threebody::io
