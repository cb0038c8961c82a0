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

/// A first line with numbers, which may be a row or may name the columns.
class FirstLine {
public:
    FirstLine(const Cells& cells, const Body& body)
        : cells_(cells), body_(body), line_(numbers_in(cells)), x_(without_text(line_)) {}

    [[nodiscard]] Verdict verdict() const {
        if (body_.rows.size() < 2 || x_.empty() || !is_distinct(x_)) return Verdict::row;
        if (!body_.shape.fits(cells_)) return heads_matrix() ? Verdict::header : Verdict::row;
        if (counts_columns()) return is_surely_pandas() ? Verdict::header : Verdict::unclear;
        const bool axis =
            is_axis(x_) && !is_axis(without_text({body_.rows[0].begin() + 1, body_.rows[0].end()}));
        return axis || is_unlike_rows() ? Verdict::unclear : Verdict::row;
    }

private:
    static constexpr std::size_t many =
        10;  ///< one row of noise in 1.8 million has so many in order

    /// The first column of numbers.
    [[nodiscard]] std::size_t lead() const {
        const auto& numeric = body_.shape.numeric;
        // NOLINTNEXTLINE(modernize-use-ranges): vector<bool> is no proper range before C++23
        return static_cast<std::size_t>(std::find(numeric.begin(), numeric.end(), true) -
                                        numeric.begin());
    }

    /// Whether that column is in order, with this line on top.
    [[nodiscard]] bool is_on_grid() const {
        Numbers grid = body_.column(lead());
        grid.insert(grid.begin(), body_.shape.numeric[0] ? line_[0] : x_[0]);
        return is_monotonic(grid);
    }

    [[nodiscard]] bool is_ordered() const { return x_.size() > 1 && is_monotonic(x_); }

    /// 0, 1, 2, ..., as pandas names columns.
    [[nodiscard]] bool counts_columns() const {
        return x_[0] == 0 && std::ranges::count(cells_, "0") == 1 && has_steps_of(1, x_);
    }

    /// `0 1` may also be the first point of a curve.
    [[nodiscard]] bool is_surely_pandas() const {
        const bool may_be_point =
            x_.size() == 2 && is_on_grid() && body_.column(lead())[0] > 0 &&
            (body_.shape.delimiter == ' ' || std::abs(body_.column(lead() + 1)[0] - 1) < 1);
        return (x_.size() > 1 && !may_be_point && body_.has_fractions()) || x_.size() >= many - 2;
    }

    /// The corner of a matrix is a word, empty, or left out.
    [[nodiscard]] bool heads_matrix() const {
        const std::size_t columns = body_.shape.columns();
        if (counts_columns() && x_.size() > 1 && cells_.size() >= columns) return true;
        const bool word = !has_digit(cells_[0]) && !is_value(cells_[0]);
        const bool across =
            is_ordered() && std::ranges::min(x_) >= 0 && !is_on_grid() && (word || x_[0] < x_[1]);
        const bool labelled = body_.has_row_names() || is_monotonic(body_.column(lead()));
        const auto is_assignment = [](std::string_view cell) {  // such as hw=15
            const std::size_t sign = cell.find('=');
            return sign < cell.size() && is_value(cell.substr(sign + 1));
        };
        const std::size_t numbers =
            x_.size() + static_cast<std::size_t>(std::ranges::count_if(cells_, is_assignment));
        return labelled && numbers + 1 >= columns && numbers + (word ? 1 : 0) == cells_.size() &&
               (counts_columns() || across);
    }

    [[nodiscard]] bool is_axis(const Numbers& y) const {
        if (y.size() >= many) return is_monotonic(y);
        return y.size() > (body_.has_fractions() || x_[0] == 1 ? 2 : 3) &&
               has_steps_of(y[1] - y[0], y);
    }

    [[nodiscard]] bool is_unlike_rows() const {
        if (x_.size() < 2 || body_.rows.size() <= 3) return false;
        return (body_.has_fractions() && !has_fraction(x_) && !is_on_grid()) ||
               (is_ordered() && (cells_[0].empty() || body_.is_outlier(line_)));
    }

    const Cells& cells_;
    const Body& body_;
    Numbers line_;
    Numbers x_;  ///< the line without its text
};

}  // namespace threebody::io::detail
