#pragma once

#include <map>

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
    Reading reading;
};

namespace detail {

/// One cell of results, not yet checked. A missing value is NaN.
struct Entry {
    double nmax, hw, value;
    std::size_t line;
};

[[nodiscard]] inline std::vector<Entry> basis_entries(const Table& table,
                                                      const BasisOptions& options,
                                                      std::vector<Field>& columns) {
    std::vector<Entry> entries;
    if (const Numbers across = matrix_header(table); options.columns.empty() && !across.empty()) {
        for (std::size_t i = 0; i <= across.size(); ++i) columns.push_back(table.field(i));
        const auto x = table.numbers(columns, 1);
        const bool nmax_down = is_nmax_down(table, x[0], across);
        for (std::size_t row = 0; row < table.rows(); ++row) {
            for (std::size_t i = 0; i < across.size(); ++i) {
                entries.push_back({x[0][row], across[i], x[i + 1][row], table.line(row)});
                if (!nmax_down) std::swap(entries.back().nmax, entries.back().hw);
            }
        }
        return entries;
    }
    const bool energy = options.observable == extrapolate::Observable::energy;
    columns = options.columns.empty() ? list_columns(table, energy) : table.choose(options.columns);
    require(columns.size() == 3, "choose three columns, Nmax, hw and the value, not ",
            columns.size());
    const auto x = table.numbers(columns, 2);
    for (std::size_t row = 0; row < table.rows(); ++row)
        entries.push_back({x[0][row], x[1][row], x[2][row], table.line(row)});
    return entries;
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
    numerics::require(table.rows() <= BasisTable::max_points, table.name(),
                      ": it has more than the limit of ", BasisTable::max_points, " rows");
    std::map<std::pair<double, double>, detail::Entry> entries;
    std::vector<extrapolate::Point> points;
    std::size_t missing = 0;
    std::vector<Field> columns;
    for (const detail::Entry& entry : detail::basis_entries(table, options, columns)) {
        const auto [nmax, hw, value, line] = entry;
        if (std::isnan(value)) {
            ++missing;
            continue;
        }
        const char* const rule = BasisTable::broken_rule(nmax, hw, value, options.observable);
        numerics::require(rule == nullptr, table.name(), ", line ", line, ": ", rule,
                          ", but Nmax = ", nmax, ", hw = ", hw, " and the value is ", value);
        const auto [earlier, fresh] = entries.try_emplace({nmax, hw}, entry);
        numerics::require(earlier->second.value == value, table.name(), ", line ", line,
                          ": Nmax = ", nmax, " and hw = ", hw, " have another value in line ",
                          earlier->second.line);
        if (fresh) points.push_back({static_cast<int>(nmax), hw, value});
    }
    numerics::require(!points.empty(), table.name(), ": all its values are missing");
    BasisFile file{{std::move(points), options.observable}, missing, table.reading(columns)};
    if (options.observable == extrapolate::Observable::energy)
        detail::check_variational(table.name(), file.table, entries);
    return file;
}

}  // namespace threebody::io
