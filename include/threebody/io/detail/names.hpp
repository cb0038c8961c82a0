#pragma once

#include <threebody/io/detail/shape.hpp>

// From a line to the names of columns, and from a name to its column.

namespace threebody::io::detail {

using Names = std::vector<std::string>;
using Found = std::vector<std::optional<Field>>;

/// Between blanks, a unit in brackets stays with its name.
[[nodiscard]] inline Names with_units(const Cells& cells, char delimiter) {
    Names names;
    bool open = false;
    for (const auto cell : cells) {
        const bool unit =
            delimiter == ' ' && !names.empty() && (open || cell.find_first_of("([") == 0);
        (unit ? names.back() += ' ' : names.emplace_back()) += cell;
        if (const auto at = cell.find_last_of("([)]"); at < cell.size())
            open = is_one_of(cell[at], "([");
    }
    return names;
}

/// A line as names, or none if it does not fit the rows. Comments and
/// aligned headers need not have the delimiter of the rows. R and pandas give row names no header.
[[nodiscard]] inline Names names_in(const Line& line, const Shape& shape, bool has_row_names) {
    const bool comment = line.kind == LineKind::comment;
    const auto start =
        comment ? std::min(line.text.find_first_not_of("#%@! \t"), line.text.size()) : 0;
    for (const char delimiter : {comment ? ',' : shape.delimiter, shape.delimiter, ' '}) {
        Names names = with_units(filled(split(line.text.substr(start), delimiter, shape.columns())),
                                 delimiter);
        if (names.empty() || (comment && is_value(names[0]))) break;
        if (comment && names[0].empty()) names[0] = "#";
        const bool own = delimiter == shape.delimiter && !comment;
        if (own && has_row_names && names.size() + 1 == shape.columns() && !names[0].empty())
            names.emplace(names.begin());
        if (names.size() == shape.columns() || names.size() == shape.width) return names;
        if (own && is_one_of(delimiter, ",;|"))
            return names.size() > 1 && line.kind != LineKind::outside ? names : Names();
    }
    return {};
}

struct Header {
    Names names;
    bool may_be_prose;  ///< only blanks part its words
};

/// Whether the text after a name gives only its unit or its argument, as (MeV), _fm or (r) do.
[[nodiscard]] inline bool is_unit(std::string text, bool of_length) {
    constexpr std::string_view units =
        " fm pm nm aa \u00c5 \u212b ang angstrom angstroms bohr a0 au k mk ev mev kev gev hartree "
        "ha eh ry cm1 kjmol kcalmol mhz ghz ";
    if (trim(text).starts_with('[')) return true;
    for (const char* filler : {"(r)", " in"}) text.erase(0, text.starts_with(filler) ? 3 : 0);
    std::erase_if(text, [](char c) { return is_one_of(c, "()[]/_ .^-"); });
    return text.empty() || units.find(' ' + text + ' ') != std::string_view::npos ||
           (of_length && text == "a");
}

/// V (MeV) is exactly V, and v has the other case. V_long and V/V0 are only like it.
enum class Match : std::uint8_t { exact, other_case, vague, none };

[[nodiscard]] inline Match match(std::string_view cell, std::string_view name) {
    const std::string lower = lower_case(cell);
    const std::string word = lower_case(name);
    if (!lower.starts_with(word) ||
        (cell.size() > name.size() && !is_one_of(cell[name.size()], "([/_ ")))
        return Match::none;
    if (!is_unit(lower.substr(name.size()), word.starts_with('r'))) return Match::vague;
    return name.size() > 1 || cell[0] == name[0] ? Match::exact : Match::other_case;
}

/// The first two columns that match one of the names best, and no worse than `worst`.
[[nodiscard]] inline std::vector<Field> best_matches(const Names& header, const Cells& names,
                                                     Match worst) {
    std::vector<Field> found;
    for (std::size_t i = 0; i < header.size(); ++i) {
        Match best = Match::none;
        for (const std::string_view name : names) best = std::min(best, match(header[i], name));
        if (best < worst) found.clear();
        worst = std::min(worst, best);
        if (best == worst && found.size() < 2) found.push_back({i, header[i]});
    }
    return found;
}

/// All columns come from one header, the nearest that has any of the names. A single word in what
/// may be prose is not enough, as in "# Potential curve"; a symbol is.
[[nodiscard]] inline Found find_columns(const std::vector<Header>& headers,
                                        const std::vector<Cells>& lists, Match worst,
                                        const std::string& file) {
    for (const Header& header : headers) {
        Found columns;
        std::string doubt;
        int named = 0;
        bool sure = !header.may_be_prose || lists.size() == 1;
        for (const Cells& names : lists) {
            const std::vector<Field> found = best_matches(header.names, names, worst);
            columns.push_back(found.empty() ? std::nullopt : std::optional(found[0]));
            if (found.empty()) continue;
            ++named;
            sure |= std::min(found[0].name.size(), found[0].name.find_first_of("([/_ ")) <= 2;
            if (found.size() > 1)
                doubt =
                    text(names[0], ", such as \"", found[0].name, "\" and \"", found[1].name, '"');
        }
        if (named < (sure ? 1 : 2)) continue;
        if (!doubt.empty()) ask(Setting::columns, file, ": several columns may be ", doubt);
        return columns;
    }
    return Found(lists.size());
}

}  // namespace threebody::io::detail
