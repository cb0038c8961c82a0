// The errors and the coverage of the methods, on interactions that neither the training nor the
// calibration has seen. Each table is cut off at each of its Nmax.

#include <array>
#include <cmath>

#include <threebody/numerics/statistics.hpp>

#include "../figure.hpp"
#include "support/extrapolation.hpp"
#include "support/interactions.hpp"

using namespace figure;

namespace {

using namespace threebody::extrapolate;
using support::Method;

struct Record {
    std::vector<double> errors;
    std::vector<double> exponential_errors;  ///< on the same tables
    std::vector<double> covered;

    void add(const Estimate& estimate, const std::optional<Estimate>& exponential, double limit) {
        if (const auto& interval = estimate.interval)
            covered.push_back(interval->lower <= limit && limit <= interval->upper ? 1 : 0);
        if (!exponential) return;
        errors.push_back(std::abs(estimate.value - limit));
        exponential_errors.push_back(std::abs(exponential->value - limit));
    }

    void report(const std::string& name, Figure& figure) const {
        figure.numbers.emplace_back(name + "_intervals", covered.size());
        figure.numbers.emplace_back(name + "_coverage", threebody::numerics::mean(covered));
        if (errors.empty()) return;
        figure.numbers.emplace_back(
            name + "_mean_error_ratio",
            threebody::numerics::mean(errors) / threebody::numerics::mean(exponential_errors));
        figure.numbers.emplace_back(
            name + "_median_error_ratio",
            threebody::numerics::median(errors) / threebody::numerics::median(exponential_errors));
    }
};

Record record(support::Extrapolator& extrapolator, Method method,
              const std::vector<SolvedTable>& tables) {
    Record result;
    for (const auto& [table, limit] : tables) {
        const std::size_t all = table.curves().size();
        const auto findings = extrapolator.history(method, table, all);
        const auto exponentials = extrapolator.history(Method::exponential, table, all);
        for (std::size_t i = 0; i < all; ++i) {
            if (findings[i].estimate)
                result.add(*findings[i].estimate, exponentials[i].estimate, limit);
        }
    }
    return result;
}

Figures draw(bool reduced) {
    constexpr std::size_t beyond_any_training = 1'000'000;
    const auto family = support::interactions(beyond_any_training, reduced ? 12 : 200);
    const support::NetworkSettings networks =
        reduced ? support::NetworkSettings::reduced() : support::NetworkSettings();
    Figure figure{
        {800, 750,
         R"(set logscale xy; set format xy '10^{%T}'; set xrange [1e-5:10]; set yrange [1e-5:10]; set size square
set xlabel 'error of the exponential (MeV)'; set ylabel 'error of the recommended value (MeV)'; set key top left
plot errors using 'exponential':'recommended' with points lt 1 ps 0.3, x lt 7 title 'equal', x/2 lt 2 title 'half')"}};
    for (const auto& [observable, word] :
         {std::pair{Observable::energy, "energy"}, {Observable::radius, "radius"}}) {
        std::vector<SolvedTable> tables;
        for (const support::Interaction& interaction : family)
            std::ranges::copy(interaction.tables(observable), std::back_inserter(tables));
        support::Extrapolator extrapolator({.networks = networks});
        const Record recommended = record(extrapolator, Method::recommended, tables);
        recommended.report(word, figure);
        if (observable == Observable::radius) continue;
        figure.plot.data = {{"errors",
                             {{"exponential", recommended.exponential_errors},
                              {"recommended", recommended.errors}}}};
        record(extrapolator, Method::tuda, tables).report("tuda", figure);
        record(extrapolator, Method::exponential, tables).report("exponential", figure);
    }
    return {figure};
}

}  // namespace

int main(int count, char** words) {
    return run({"extrapolation_calibration", "extrapolation", draw}, count, words);
}
