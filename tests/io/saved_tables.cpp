#include <array>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include <threebody/io/data_matrix.hpp>
#include <threebody/io/radial_table.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

using namespace threebody;

namespace {

/// Writes numbers with a random choice of the habits of people and programs.
class Saver {
public:
    explicit Saver(Random& random) : random_(random) {}

    /// Rounds the values to the digits that it writes.
    std::string save(Eigen::MatrixXd& values, const std::vector<std::string>& names) {
        const std::string rows = std::to_string(values.rows());
        std::string text =
            one_of({"", "", "\ufeff"}) +
            one_of({"", "", "# made on 3 May, by hand" + end_, "Results" + end_ + end_,
                    "The second run of this year's four" + end_, "% a" + end_ + "! b" + end_});
        text += header(names);
        if (header_ != "pandas" && header_ != "years")
            text += one_of({"", "", "", rows + end_, "N " + rows + end_});
        for (Eigen::Index i = 0; i < values.rows(); ++i) {
            std::vector<std::string> cells;
            if (!labels_.empty()) cells.push_back(label(i));
            for (double& value : values.row(i)) cells.push_back(number(value));
            if (random_.uniform() < 0.05) text += one_of({"", "# 1.5 2.5", "# checked"}) + end_;
            text +=
                joined(cells) + (random_.uniform() < 0.05 && !quoted_ ? " # checked" : "") + end_;
        }
        return text + one_of({"", "", end_, "END" + end_, "# end"});
    }

private:
    std::string one_of(const std::vector<std::string>& choices) {
        return choices[static_cast<std::size_t>(random_.uniform() *
                                                static_cast<double>(choices.size()))];
    }

    [[nodiscard]] std::string joined(const std::vector<std::string>& cells) const {
        std::string line;
        for (const std::string& cell : cells)
            line += (&cell == cells.data() ? "" : delimiter_) + (quoted_ ? '"' + cell + '"' : cell);
        return line;
    }

    std::string header(std::vector<std::string> names) {
        if (header_.empty()) return "";
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (header_ == "pandas") names[i] = std::to_string(i);
            if (header_ == "years") names[i] = std::to_string(2015 + i);
        }
        if (!labels_.empty())
            names.insert(names.begin(), header_ == "comment" ? "id" : one_of({"id", ""}));
        return (header_ == "comment" ? "# " : "") + joined(names) + end_;
    }

    std::string label(Eigen::Index row) {
        if (labels_ == "words") return one_of({"x", "x", "#", "@u"}) + std::to_string(row);
        if (labels_ == "dates") return "2020-01-" + std::to_string(10 + row);
        return std::to_string(labels_ == "from 0" ? row : row + 1);
    }

    std::string number(double& value) const {
        std::array<char, 32> digits{};
        auto format = std::chars_format::scientific;
        if (format_ == "fixed") format = std::chars_format::fixed;
        if (format_ == "short") format = std::chars_format::general;
        std::string text(
            digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), value, format, 5).ptr);
        value = std::stod(text);
        if (format_ == "Fortran") std::ranges::replace(text, 'e', 'D');
        if (comma_) std::ranges::replace(text, '.', ',');
        return text;
    }

    Random& random_;
    std::string end_ = one_of({"\n", "\r\n"});
    std::string delimiter_ = one_of({",", ", ", ";", "\t", " ", "   "});
    std::string header_ = one_of({"", "names", "names", "comment", "pandas", "years"});
    std::string labels_ = one_of({"", "", "", "from 0", "from 1", "words", "dates"});
    std::string format_ = one_of({"fixed", "short", "exponent", "Fortran"});
    bool quoted_ = random_.uniform() < 0.15;
    bool comma_ = random_.uniform() < 0.3 && (quoted_ || delimiter_[0] != ',');
};

/// Every table is read rightly, or at most needs to be told that its numbers are a header.
void check_saved_tables(std::uint64_t seed, auto make, auto read) {
    constexpr int trials = 2000;
    Random random(seed);
    int questions = 0;
    for (int trial = 0; trial < trials; ++trial) {
        auto [values, names] = make(random);
        const std::string text = Saver(random).save(values, names);
        INFO(text);
        Eigen::MatrixXd found;
        try {
            found = read(io::Table(text, "t"));
        } catch (const io::UnclearTable& unclear) {
            INFO(unclear.what());
            REQUIRE(unclear.setting == io::Setting::header);
            found = read(io::Table(text, "t", {.header = true}));
            ++questions;
        }
        REQUIRE(
            (found.rows() == values.rows() && found.cols() == values.cols() && found == values));
    }
    CHECK(questions < trials / 5);  // a sixth of them have years for names
}

}  // namespace

TEST_CASE("a potential reads the same under any mix of habits") {
    const auto make = [](Random& random) {
        Eigen::MatrixXd values(static_cast<int>(random.uniform(6, 40)), 2);
        values.col(0).setLinSpaced(random.uniform() < 0.3 ? 0 : random.uniform(0.1, 1),
                                   random.uniform(3, 12));
        values.col(1) = -random.uniform(3, 3000) * (-values.col(0).array()).exp();
        return std::pair(values, std::vector<std::string>{"r", "V"});
    };
    check_saved_tables(1, make, [](const io::Table& table) {
        const io::RadialTable rows = io::radial_table(table, {.allow_origin = true});
        Eigen::MatrixXd values(rows.radii.size(), 2);
        std::ranges::copy(rows.radii, values.col(0).data());
        std::ranges::copy(rows.values, values.col(1).data());
        return values;
    });
}

TEST_CASE("a data matrix reads the same under any mix of habits") {
    const auto make = [](Random& random) {
        Eigen::MatrixXd values(static_cast<int>(random.uniform(14, 40)),
                               static_cast<int>(random.uniform(2, 12)));
        for (double& value : values.reshaped()) value = random.normal(0, 3);
        std::vector<std::string> names;
        names.reserve(static_cast<std::size_t>(values.cols()));
        for (Eigen::Index j = 0; j < values.cols(); ++j) names.push_back("x" + std::to_string(j));
        return std::pair(values, names);
    };
    check_saved_tables(2, make,
                       [](const io::Table& table) { return io::data_matrix(table).values; });
}
