// The paper's Figs. 1 and 2, for three bosons with the Gaussian force of Baker: the sequences of
// the energy and the radius, and the histograms of the ISU and TUDa ensembles at each Nmax.

#include "../figure.hpp"
#include "support/extrapolation_plot.hpp"
#include "support/interactions.hpp"

using namespace figure;

namespace {

using threebody::extrapolate::Observable;

Figure histograms(support::Method method, const std::string& label, const std::string& name,
                  bool reduced) {
    const support::ExtrapolationSettings settings{
        .isu_networks = reduced ? 150 : 10'000,
        .networks = reduced ? support::NetworkSettings::reduced() : support::NetworkSettings()};
    Figure result{.plot = {}, .name = name};
    std::vector<support::ExtrapolationRow> rows;
    for (const auto& [observable, word] :
         {std::pair{Observable::energy, "energy"}, {Observable::radius, "radius"}}) {
        const auto [table, limit] = support::baker_table(observable);
        const auto findings =
            support::Extrapolator(settings).history(method, table, reduced ? 2 : 5);
        result.numbers.emplace_back(fmt::format("exact_{}", word), limit);
        if (const auto& estimate = findings.back().estimate)
            result.numbers.emplace_back(word, estimate->value);
        rows.push_back({table, label, findings, {}, limit});
    }
    result.plot = support::extrapolation_plot(rows);
    return result;
}

Figures draw(bool reduced) {
    return {histograms(support::Method::isu, "ISU", "fig01_isu", reduced),
            histograms(support::Method::tuda, "TUDa", "fig02_tuda", reduced)};
}

}  // namespace

int main(int count, char** words) {
    return run({"extrapolation_histograms", "extrapolation", draw}, count, words);
}
