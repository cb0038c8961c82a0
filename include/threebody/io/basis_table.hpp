#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>
#include <threebody/io/detail/basis_layout.hpp>

namespace threebody::io {

struct BasisOptions {
    extrapolate::Observable observable = extrapolate::Observable::energy;

    /// Nmax, hw and the value, each by name or number. If empty, they are found by their usual
    /// names, as a matrix, or as three unnamed columns that allow only one order.
    std::vector<std::string> columns{};
};

struct BasisFile {
    extrapolate::BasisTable table;
    std::size_t missing;  ///< cells that were empty or marked so
};

namespace detail {

[[nodiscard]] inline std::vector<Entry> basis_entries(const Table& table,
                                                      const BasisOptions& options) {
    if (const std::vector<std::string>& choice = options.columns; !choice.empty()) {
        require(choice.size() == 3, "choose three columns, Nmax, hw and the value, not ",
                choice.size());
        return list_entries(
            table, {table.column(choice[0]), table.column(choice[1]), table.column(choice[2])});
    }
    if (const auto entries = matrix_entries(table)) return *entries;
    const bool energy = options.observable == extrapolate::Observable::energy;
    const auto nmax = nmax_column(table);
    const auto hw = hw_column(table);
    if (nmax && hw) {
        const auto value = energy ? table.find({"energy", "E", "Egs", "Ebind", "value"})
                                  : table.find({"radius", "r", "rp", "rms-p", "rms", "value"});
        require(value.has_value(), table.name(), ": no column is named ",
                energy ? "energy" : "radius",
                "; name it so, or choose the columns with --columns NMAX,HW,VALUE");
        return list_entries(table, {*nmax, *hw, *value});
    }
    const auto order = only_order(table);
    require(order.has_value(), table.name(),
            ": it is not clear which columns hold Nmax, hw and the value; name them nmax, hw and ",
            energy ? "energy" : "radius",
            ", or choose them with --columns NMAX,HW,VALUE; a matrix needs a number above each "
            "column of values");
    return list_entries(table, *order);
}

/// An energy that rises with Nmax is a slip, or a binding energy. 0.1% is left for rounding.
inline void check_variational(const std::string& name, const extrapolate::BasisTable& table,
                              const std::map<std::pair<double, double>, Entry>& entries) {
    const auto check = [&](const extrapolate::Point& point, int nmax, double before) {
        require(point.value <= before + 1e-3 * std::abs(before), name, ", line ",
                entries.at({point.nmax, point.hw}).line, ": the energy ", point.value,
                " lies above the ", before, " of Nmax ", nmax,
                ", which the variational principle forbids; give a binding energy its minus sign");
    };
    for (const extrapolate::Point& point : table.points()) {
        if (const auto before = entries.find({point.nmax - 2, point.hw}); before != entries.end())
            check(point, point.nmax - 2, before->second.value);
    }
    // Meshes that differ at each Nmax have only their ends to compare.
    const extrapolate::Curve& first = table.curves().front();
    if (table.curves().size() > 2 && table.curves().back().points().size() > 3)
        check(table.curves().back().lowest(), first.nmax(), first.lowest().value);
}

}  // namespace detail

/// Results of an oscillator-basis calculation, in any order. A point that is impossible, or
/// repeated with another value, is reported with its line.
[[nodiscard]] inline BasisFile basis_table(const Table& table, const BasisOptions& options = {}) {
    using extrapolate::BasisTable;
    detail::require(table.rows() <= BasisTable::max_points, table.name(),
                    ": it has more than the limit of ", BasisTable::max_points, " rows");
    std::map<std::pair<double, double>, detail::Entry> entries;
    std::vector<extrapolate::Point> points;
    std::size_t missing = 0;
    for (const detail::Entry& entry : detail::basis_entries(table, options)) {
        const auto [nmax, hw, value, line] = entry;
        if (std::isnan(value)) {
            ++missing;
            continue;
        }
        const char* const rule = BasisTable::broken_rule(nmax, hw, value, options.observable);
        detail::require(rule == nullptr, table.name(), ", line ", line, ": ", rule,
                        ", but Nmax = ", nmax, ", hw = ", hw, " and the value is ", value);
        const auto [earlier, fresh] = entries.try_emplace({nmax, hw}, entry);
        detail::require(earlier->second.value == value, table.name(), ", line ", line,
                        ": Nmax = ", nmax, " and hw = ", hw, " have another value in line ",
                        earlier->second.line);
        if (fresh) points.push_back({static_cast<int>(nmax), hw, value});
    }
    detail::require(!points.empty(), table.name(), ": all its values are missing");
    BasisFile file{{std::move(points), options.observable}, missing};
    if (options.observable == extrapolate::Observable::energy)
        detail::check_variational(table.name(), file.table, entries);
    return file;
}

}  // namespace threebody::io
