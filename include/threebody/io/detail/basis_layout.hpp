#pragma once

#include <threebody/io/detail/columns.hpp>

// Finds Nmax, hw and the values in a list of rows or in a matrix.

namespace threebody::io::detail {

/// Whether the values are whole, and their distinct ones ascend in steps of 2.
[[nodiscard]] inline bool is_ladder(const Numbers& values) {
    if (has_fraction(values) || !std::ranges::all_of(values, [](double x) { return x >= 0; }))
        return false;
    const std::set<double> rungs(values.begin(), values.end());
    return has_steps_of(2, {rungs.begin(), rungs.end()});
}

/// Nmax, hw and the value in a list. Columns without one of these names must allow only one order.
[[nodiscard]] inline std::vector<Field> list_columns(const Table& table, bool energy) {
    const Cells energies{"energy", "E", "Egs", "E_gs", "Ebind", "value"};
    const Cells radii{"radius", "r", "rp", "r_p", "rms-p", "rms_p", "rms", "value"};
    const Found named = table.find(
        {{"Nmax", "n_max", "n max", "n-max", "n"},
         {"hw", "hbar_omega", "hbar omega", "hbaromega", "hbar*omega", "hbarw", "homega",
          "\u0127\u03a9", "\u0127\u03c9", "\u210f\u03a9", "\u210f\u03c9", "omega", "frequency"},
         energy ? energies : radii});
    if (named[0] && named[1] && named[2]) return {*named[0], *named[1], *named[2]};
    std::vector<Field> rest = other_columns(table, named);
    // Rch is no energy, and Etot no radius.
    std::erase_if(rest, [&](const Field& column) {
        return lower_case(column.name).starts_with(energy ? 'r' : 'e');
    });
    const auto wanted = std::ranges::count_if(named, [](const auto& field) { return !field; });
    if (std::ssize(rest) > wanted && is_index(table, rest[0], table.numbers({rest[0]}, 0)[0]))
        rest.erase(rest.begin());
    std::vector<std::vector<Field>> orders;
    for (bool more = std::ssize(rest) == wanted; more;
         more = std::ranges::next_permutation(rest, {}, &Field::index).found) {
        std::vector<Field> order;
        for (auto next = rest.begin(); const auto& column : named)
            order.push_back(column ? *column : *next++);
        const auto x = table.numbers({order[0], order[1]}, 0);
        if ((named[0] || is_ladder(x[0])) &&
            (named[1] || std::ranges::all_of(x[1], [](double hw) { return hw > 0; })))
            orders.push_back(order);
    }
    if (orders.size() > 1) {  // frequencies recur, and results hardly do
        std::erase_if(orders, [&](const auto& order) {
            const Numbers hw = table.numbers({order[1]})[0];
            return 2 * std::set(hw.begin(), hw.end()).size() > hw.size();
        });
    }
    if (orders.size() == 1) return orders[0];
    ask(Setting::columns, table.name(), ": it is not clear which columns hold Nmax, hw and the ",
        energy ? "energy" : "radius",
        "; name them so, or put a number above each column of a matrix");
}

/// The numbers in names such as 12.5, hw=12.5 or Nmax 4 after the corner of a matrix; else none.
[[nodiscard]] inline Numbers matrix_header(const Table& table) {
    Numbers across;
    for (std::size_t i = 1; !table.field(i).name.empty(); ++i) {
        const std::string name = table.field(i).name;
        const std::size_t first = std::min(name.find_first_of("-0123456789"), name.size());
        across.push_back(
            numbers_in({name.substr(first, name.find_last_of("0123456789") + 1 - first)})[0]);
        if (!(across.back() >= 0)) return {};
    }
    // Names such as V1, V2, V3 and 0, 1, 2 only number the columns of a list.
    return across.size() < 2 || has_digit(table.field(0).name) || across[1] == 1 ? Numbers()
                                                                                 : across;
}

/// Whether Nmax runs down a matrix. Its corner says so, or else only one side looks like Nmax.
[[nodiscard]] inline bool is_nmax_down(const Table& table, const Numbers& down,
                                       const Numbers& across) {
    const std::string corner = lower_case(table.field(0).name);
    const auto begins = [&](const Cells& words) {
        return std::ranges::any_of(words, [&](auto word) { return corner.starts_with(word); });
    };
    if (corner == "n" || begins({"nmax", "n_max", "n max"})) return true;
    if (begins({"hw", "hbar", "omega", "\u0127", "\u210f"})) return false;
    require(is_ladder(down) != is_ladder(across), table.name(),
            ": write Nmax or hw in the corner of the matrix, to name its first column");
    return is_ladder(down);
}

}  // namespace threebody::io::detail
