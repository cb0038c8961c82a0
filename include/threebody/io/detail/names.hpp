#pragma once

#include <threebody/io/detail/shape.hpp>

// From a line to the names of columns, and from a name to its column.

namespace threebody::io::detail {

using Names = std::vector<std::string>;

/// A line as names, or none if it does not fit the rows. A unit stays with its name. Comments and
/// aligned headers need not have the delimiter of the rows. R and pandas give row names no header.
[[nodiscard]] inline Names names_in(const Line& line, const Shape& shape, bool has_row_names) {
    const bool comment = line.kind == LineKind::comment;
    const auto start =
        comment ? std::min(line.text.find_first_not_of("#%@! \t"), line.text.size()) : 0;
    for (const char delimiter : {comment ? ',' : shape.delimiter, shape.delimiter, ' '}) {
        Names names;
        bool open = false;
        for (const auto cell : filled(split(line.text.substr(start), delimiter, shape.columns()))) {
            const bool unit =
                delimiter == ' ' && !names.empty() && (open || cell.find_first_of("([") == 0);
            (unit ? names.back() += ' ' : names.emplace_back()) += cell;
            open = names.back().find_last_of("([") + 1 > names.back().find_last_of(")]") + 1;
        }
        if (names.empty() || (comment && is_value(names[0]))) break;
        const bool own = delimiter == shape.delimiter && !comment;
        if (own && has_row_names && names.size() + 1 == shape.columns() && !names[0].empty())
            names.emplace(names.begin());
        if (names.size() == shape.columns() || names.size() == shape.width) return names;
        if (own && is_one_of(delimiter, ",;|"))
            return names.size() > 1 && line.kind != LineKind::outside ? names : Names();
    }
    return {};
}

enum class Match : std::uint8_t { exact, with_unit, loose, none };

/// A word is the same in any case, but a letter is not. V_MeV is loosely V, and V_err is not.
[[nodiscard]] inline Match match(std::string_view cell, std::string_view name) {
    const std::string lower = lower_case(cell), word = lower_case(name);
    const std::string_view text = name.size() > 1 ? lower : cell,
                           wanted = name.size() > 1 ? word : name;
    if (text == wanted) return Match::exact;
    if (trim(text.substr(0, text.find_first_of("([/"))) == wanted) return Match::with_unit;
    for (const char* error : {"err", "std", "sigma", "_unc"}) {
        if (lower.find(error) != std::string::npos) return Match::none;
    }
    return lower.substr(0, lower.find_first_of("([/_ ")) == word ? Match::loose : Match::none;
}

/// The column that matches one of the names best. A loose one counts only if there is no other.
[[nodiscard]] inline std::optional<Field> best_match(const Names& header, const Cells& names,
                                                     const std::string& file) {
    std::vector<Field> sure, loose;
    for (const std::string_view name : names) {
        Match best = Match::loose;
        for (const std::string& cell : header) best = std::min(best, match(cell, name));
        std::vector<Field>& found = best == Match::loose ? loose : sure;
        for (std::size_t i = 0; i < header.size() && found.size() < 2; ++i) {
            if (match(header[i], name) == best && (found.empty() || found[0].index != i))
                found.push_back({i, header[i]});
        }
    }
    const std::vector<Field>& found = sure.empty() ? loose : sure;
    if (found.size() < 2) return found.empty() ? std::nullopt : std::optional(found[0]);
    ask(Setting::columns, file, ": several columns may be ", names[0], ", such as \"",
        found[0].name, "\" and \"", found[1].name, '"');
}

}  // namespace threebody::io::detail
