// The errors and the coverage of the methods, on interactions that neither the training nor the
// calibration has seen. Each table is cut off at each of its Nmax.

#include <cmath>
#include <map>

#include <threebody/extrapolate/extrapolation.hpp>
#include <threebody/numerics/statistics.hpp>

#include "../figure.hpp"
#include "support/extrapolation_callbacks.hpp"

using namespace figure;

namespace {

using namespace threebody::extrapolate;
using threebody::numerics::mean;
using threebody::numerics::median;

/// How one method does on many tables.
struct Accuracy {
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
        if (!covered.empty()) figure.numbers.emplace_back(name + "_coverage", mean(covered));
        if (errors.empty()) return;
        figure.numbers.emplace_back(name + "_mean_error_ratio",
                                    mean(errors) / mean(exponential_errors));
        figure.numbers.emplace_back(name + "_median_error_ratio",
                                    median(errors) / median(exponential_errors));
    }
};

std::map<Method, Accuracy> measure(const std::vector<Interaction>& family, Observable observable,
                                   const ExtrapolationOptions& options) {
    Extrapolator extrapolator(options, support::extrapolation_callbacks());
    std::map<Method, Accuracy> accuracy;
    for (const Interaction& interaction : family) {
        for (const auto& [table, limit] : interaction.tables(observable)) {
            for (const Extrapolation& found : extrapolator.by_nmax(table, table.curves().size())) {
                for (const Method method : options.methods) {
                    if (const auto& estimate = found[method].estimate)
                        accuracy[method].add(*estimate, found.exponential.estimate, limit);
                }
            }
        }
    }
    return accuracy;
}

Figures draw(bool reduced) {
    constexpr std::size_t beyond_any_training = 1'000'000;
    const auto family = training_family(beyond_any_training, reduced ? 12 : 200);
    const TrainingOptions training = reduced ? TrainingOptions::reduced() : TrainingOptions();
    auto energy = measure(family, Observable::energy,
                          {.methods = {Method::recommended, Method::tuda, Method::exponential},
                           .training = training});
    auto radius = measure(family, Observable::radius,
                          {.methods = {Method::recommended}, .training = training});
    Figure figure{
        {800, 750,
         R"(set logscale xy; set format xy '10^{%T}'; set xrange [1e-5:10]; set yrange [1e-5:10]; set size square
set xlabel 'error of the exponential (MeV)'; set ylabel 'error of the recommended value (MeV)'; set key top left
plot errors using 'exponential':'recommended' with points lt 1 ps 0.3, x lt 7 title 'equal', x/2 lt 2 title 'half')"}};
    const Accuracy& recommended = energy[Method::recommended];
    figure.plot.data = {
        {"errors",
         {{"exponential", recommended.exponential_errors}, {"recommended", recommended.errors}}}};
    recommended.report("energy", figure);
    energy[Method::tuda].report("tuda", figure);
    energy[Method::exponential].report("exponential", figure);
    radius[Method::recommended].report("radius", figure);
    return {figure};
}

}  // namespace

int main(int count, char** words) {
    return run({"extrapolation_calibration", "extrapolation", draw}, count, words);
}
