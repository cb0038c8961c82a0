// The paper's Figs. 1 and 2, for three bosons with the Gaussian force of Baker: the sequences of
// the energy and the radius, and the histograms of the ISU and TUDa ensembles at each Nmax.

#include <threebody/extrapolate/extrapolation.hpp>

#include "../figure.hpp"
#include "support/extrapolation_callbacks.hpp"
#include "support/extrapolation_plot.hpp"

using namespace figure;

namespace {

using namespace threebody::extrapolate;

Figure histograms(Method method, const std::string& label, const std::string& name, bool reduced) {
    Extrapolator extrapolator(
        {.methods = {method},
         .isu_networks = reduced ? 150 : 10'000,
         .training = reduced ? TrainingOptions::reduced() : TrainingOptions()},
        support::extrapolation_callbacks());
    Figure result{.plot = {}, .name = name};
    std::vector<support::ExtrapolationRow> rows;
    for (const Observable observable : {Observable::energy, Observable::radius}) {
        const auto [table, limit] = baker_table(observable);
        const std::vector<Extrapolation> found = extrapolator.by_nmax(table, reduced ? 2 : 5);
        result.numbers.emplace_back(fmt::format("exact_{}", name_of(observable)), limit);
        if (const auto& estimate = found.back()[method].estimate)
            result.numbers.emplace_back(name_of(observable), estimate->value);
        rows.push_back(
            {.table = table, .results = found, .method = method, .label = label, .limit = limit});
    }
    result.plot = support::extrapolation_plot(rows);
    return result;
}

Figures draw(bool reduced) {
    return {histograms(Method::isu, "ISU", "fig01_isu", reduced),
            histograms(Method::tuda, "TUDa", "fig02_tuda", reduced)};
}

}  // namespace

int main(int count, char** words) {
    return run({"extrapolation_histograms", "extrapolation", draw}, count, words);
}
