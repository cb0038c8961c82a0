#pragma once

#include <functional>

#include <threebody/io/detail/shape.hpp>

// Whether the first line with numbers is a header. Taken for a sample, a header would be a strong
// false signal, and in a potential a spike.

namespace threebody::io::detail {

using Numbers = std::vector<double>;  ///< NaN stands for text, and breaks any order

[[nodiscard]] bool is_chain(const Numbers& x, auto neighbours_agree) {
    return std::ranges::adjacent_find(x, std::not_fn(neighbours_agree)) == x.end();
}

[[nodiscard]] inline bool is_monotonic(const Numbers& x) {
    return is_chain(x, std::less_equal{}) || is_chain(x, std::greater_equal{});
}

[[nodiscard]] inline bool has_steps_of(double step, const Numbers& x) {
    return is_chain(x, [&](double a, double b) { return std::abs((b - a) / step - 1) < 1e-6; });
}

[[nodiscard]] inline bool has_fraction(const Numbers& x) {
    return std::ranges::any_of(x, [](double value) { return value > std::floor(value); });
}

[[nodiscard]] inline bool is_distinct(const Numbers& x) {
    return std::ranges::all_of(x, is_finite<double>) &&
           std::set(x.begin(), x.end()).size() == x.size();
}

[[nodiscard]] inline Numbers without_text(Numbers x) {
    std::erase_if(x, [](double value) { return std::isnan(value); });
    return x;
}

/// The first rows, against which the lines above them are judged.
struct Body {
    Shape shape;
    std::vector<Numbers> rows{};

    [[nodiscard]] Numbers column(std::size_t i) const {
        Numbers x;
        for (const Numbers& row : rows) x.push_back(i < row.size() ? row[i] : NAN);
        return x;
    }
    [[nodiscard]] bool has_fractions() const {
        return 2 * std::ranges::count_if(rows, has_fraction) > std::ssize(rows);
    }
    [[nodiscard]] bool has_row_names() const {
        return !shape.numeric[0] ||
               (!has_fraction(column(0)) && (is_distinct(column(0)) || has_fractions()));
    }

    /// Whether each number lies far outside its column, as years do above measurements.
    [[nodiscard]] bool is_outlier(const Numbers& line) const {
        constexpr double spans = 3;
        for (std::size_t i = 0; i < line.size(); ++i) {
            const auto [low, high] = std::ranges::minmax(column(i));
            if (std::abs(line[i] - (low + high) / 2) <= spans * (high - low)) return false;
        }
        return true;
    }
};

enum class Verdict : std::uint8_t { row, unclear, count, header };

[[nodiscard]] inline Verdict judge_first_line(const Cells& cells, const Body& body) {
    constexpr std::size_t many = 10;  // one row of noise in 1.8 million has so many in order
    const Shape& shape = body.shape;
    const Numbers line = numbers_in(cells), x = without_text(line);
    if (body.rows.size() < 2 || x.empty() || !is_distinct(x)) return Verdict::row;
    const auto lead = static_cast<std::size_t>(
        std::find(shape.numeric.begin(), shape.numeric.end(), true) - shape.numeric.begin());
    Numbers grid = body.column(lead);
    const bool labelled = body.has_row_names() || is_monotonic(grid);
    grid.insert(grid.begin(), shape.numeric[0] ? line[0] : x[0]);
    const bool on_grid = is_monotonic(grid), ordered = x.size() > 1 && is_monotonic(x);
    const bool pandas = x[0] == 0 && std::ranges::count(cells, "0") == 1 && has_steps_of(1, x);

    if (!shape.fits(cells)) {  // the corner of a matrix is a word, empty, or left out
        const bool word = !has_digit(cells[0]) && !is_value(cells[0]);
        if (pandas && x.size() > 1 && cells.size() >= shape.columns()) return Verdict::header;
        const bool across =
            ordered && std::ranges::min(x) >= 0 && !on_grid && (word || x[0] < x[1]);
        const bool matrix = labelled && x.size() + 1 >= shape.columns() &&
                            x.size() + (word ? 1 : 0) == cells.size();
        return matrix && (pandas || across) ? Verdict::header : Verdict::row;
    }
    const bool fractions = body.has_fractions();
    if (pandas) {
        const bool may_be_point =
            x.size() == 2 && on_grid && grid[1] > 0 &&
            (shape.delimiter == ' ' || std::abs(body.column(lead + 1)[0] - 1) < 1);
        const bool sure = x.size() > 1 && !may_be_point && fractions;
        return sure || x.size() >= many - 2 ? Verdict::header : Verdict::unclear;
    }
    const auto is_axis = [&](const Numbers& y) {
        if (y.size() >= many) return is_monotonic(y);
        return y.size() > (fractions || x[0] == 1 ? 2 : 3) && has_steps_of(y[1] - y[0], y);
    };
    const bool unlike = (fractions && !has_fraction(x) && !on_grid) ||
                        (ordered && (cells[0].empty() || body.is_outlier(line)));
    const bool axis =
        is_axis(x) && !is_axis(without_text({body.rows[0].begin() + 1, body.rows[0].end()}));
    return axis || (unlike && x.size() > 1 && body.rows.size() > 3) ? Verdict::unclear
                                                                    : Verdict::row;
}

}  // namespace threebody::io::detail
