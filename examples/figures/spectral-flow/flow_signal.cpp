// Figs. 9, 10, 11, 12 and 15, and the threshold of Sec. 3.1.4: one noise matrix, with and without a
// signal. Apart from Fig. 10, both start from the same dimensionful couplings.

#include <map>
#include <stdexcept>

#include <threebody/spectral/empirical.hpp>
#include <threebody/spectral/fixed_point.hpp>
#include <threebody/spectral/synthetic.hpp>
#include <threebody/spectral/threshold.hpp>

#include "../figure.hpp"
#include "portrait.hpp"
#include "support/flow_charts.hpp"
#include "support/progress.hpp"

using namespace figure;
using namespace threebody::spectral;

namespace {

constexpr double strong = 2;
const std::array cases{std::pair{"noise", 0.0}, std::pair{"signal", strong}};

class Experiment {
public:
    explicit Experiment(bool reduced) : samples_(reduced ? 400 : 2000), rank_(reduced ? 13 : 65) {}

    [[nodiscard]] const MarchenkoPastur& law() const { return law_; }
    [[nodiscard]] Scales scales() const { return noise_scales(law_, samples_); }

    const std::vector<double>& eigenvalues(double strength) {
        std::vector<double>& values = known_[strength];
        if (values.empty()) {
            values = data_spectrum(planted_data(samples_, samples_ * 3 / 4, {rank_, strength},
                                                threebody::Random(0)))
                         .eigenvalues();
        }
        return values;
    }

    Region region(double strength, const Box& box, const RegionOptions& options = {}) {
        return symmetric_region(Empirical(eigenvalues(strength)), box, scales(), options);
    }

    [[nodiscard]] std::string title(double strength) const {
        return strength == 0 ? "set title 'Noise'\n"
                             : fmt::format("set title 'With a signal of rank {} and strength {}'\n",
                                           rank_, strength);
    }

private:
    std::size_t samples_;
    std::size_t rank_;
    MarchenkoPastur law_{0.75};
    std::map<double, std::vector<double>> known_;
};

/// The panel of the noise beside that of the signal.
template <class Panel>
Figure side_by_side(const Experiment& experiment, const std::string& name, Panel panel) {
    Figure figure{{1600, 680, "set multiplot layout 1,2\n"}, {}, name};
    for (const auto& [label, strength] : cases) {
        figure.plot.script += experiment.title(strength);
        append(figure.plot, panel(label, strength, figure.numbers));
    }
    figure.plot.script += "unset multiplot";
    return figure;
}

Figure spectra(Experiment& experiment) {
    return side_by_side(
        experiment, "fig09_spectra", [&](const std::string& name, double strength, auto& numbers) {
            numbers.emplace_back(name + "_top", experiment.eigenvalues(strength).front());
            support::Plot panel = support::spectrum_panel(name, experiment.eigenvalues(strength),
                                                          experiment.law(), 5);
            panel.script.insert(0, "set xrange [0:5]\n");
            return panel;
        });
}

Figure portraits(Experiment& experiment) {
    return side_by_side(
        experiment, "fig10_signal_flow",
        [&](const std::string& name, double strength, auto& numbers) {
            const Empirical smooth(experiment.eigenvalues(strength),
                                   {.smoothing = 1, .staircase = false});
            for (const auto& [where, x] :
                 {std::pair{"_first_u4", experiment.scales().start}, {"_later_u4", 0.05}}) {
                if (const auto point = fixed_point(smooth, x, {.truncation = Truncation::quartic}))
                    numbers.emplace_back(name + where, point->couplings.quartic);
            }
            return portrait_panel(name, smooth, experiment.scales());
        });
}

Figure regions(Experiment& experiment) {
    const Box slice{{-0.2, 0, 100}, {0, 0.05, 100}, {0.005, 0.005, 1}};
    const std::vector<Couplings> centres = slice.centres();
    return side_by_side(
        experiment, "fig11_region", [&](const std::string& name, double strength, auto& numbers) {
            numbers.emplace_back(name + "_share", experiment.region(strength, {}).share());
            return support::Plot{
                .script = fmt::format(
                    "set xlabel 'ū_2(Λ_0)'; set ylabel 'ū_4(Λ_0), at ū_6 = 0.005'; set autoscale "
                    "fix\n"
                    "set palette maxcolors 3; set palette defined (0 '#eeeeee', 1 '#56b4e9', 2 "
                    "'#0072b2')\n"
                    "set cbrange [0.5:3.5]; set cbtics ('outside' 1, 'R_0' 2, 'ε_0' 3)\n"
                    "plot {} using 'u2':'u4':'cell' with image\n",
                    name),
                .data = {{name,
                          {{"u2", each(centres, &Couplings::leading)},
                           {"u4", each(centres, &Couplings::quartic)},
                           {"cell", each(experiment.region(strength, slice).cells)}}}}};
        });
}

/// The potentials of a cell that ends symmetric for the noise, but broken with the signal.
Figure potentials(Experiment& experiment, Scheme scheme, const std::string& file) {
    const FlowOptions options{{scheme}};
    const Box box = Box::usual(options.model);
    const Region noise = experiment.region(0, box, {options});
    const std::vector<Couplings> centres = box.centres();
    const std::vector<Ending> signal = flow_batch(Empirical(experiment.eigenvalues(strong)),
                                                  centres, experiment.scales(), options);
    std::vector<Couplings> lost;
    for (std::size_t i = 0; i < centres.size(); ++i) {
        if (noise.cells[i] != Cell::outside && phase(scheme, signal[i]) == Phase::broken)
            lost.push_back(centres[i]);
    }
    if (lost.empty()) throw std::runtime_error("the signal takes no cell out of R0");
    const Couplings start = lost[lost.size() / 2];
    Figure figure = side_by_side(
        experiment, file, [&](const std::string& name, double strength, auto& numbers) {
            const Trajectory path = flow(Empirical(experiment.eigenvalues(strength)), start,
                                         experiment.scales(), options);
            numbers.emplace_back(name + "_end", path.points.back().couplings.leading);
            support::Plot panel = support::potential_panel(name, scheme, path);
            const double depth = -std::ranges::min(panel.data[0].columns[1].values);
            panel.script.insert(0, fmt::format("set key top center; set yrange [{:.6e}:{:.6e}]\n",
                                               -1.1 * depth, 1.3 * depth));
            return panel;
        });
    figure.numbers.insert(
        figure.numbers.end(),
        {{"leading", start.leading}, {"u4", start.quartic}, {"u6", start.sextic}});
    return figure;
}

Figure threshold(Experiment& experiment) {
    Figure figure{
        {.script =
             "set xlabel 'signal strength, over the BBP threshold'; set ylabel 'cells of 2000'\n"
             "set yrange [0:*]; set key bottom left\n"},
        {},
        "threshold"};
    std::vector<Column> columns;
    std::string curves = "plot scan using 'strength':'region' with linespoints lt 7 title 'R_0'";
    for (const int mass : {1, 3, 10}) {
        support::ProgressBar bar("Strengths");
        const Threshold found = shrinking_threshold(
            [&](double strength) {
                return experiment.region(strength, {}, {.least_mass = static_cast<double>(mass)});
            },
            {}, [&](double share) { bar.update(share); });
        if (!found.converged()) throw std::runtime_error(found.failure);
        if (columns.empty()) {
            columns = {{"strength", each(found.scan, &Shrinkage::strength)},
                       {"region", each(found.scan, &Shrinkage::region)}};
        }
        columns.push_back({fmt::format("kept{}", mass), each(found.scan, &Shrinkage::kept)});
        curves += fmt::format(
            ", '' using 'strength':'kept{0}' with linespoints lt {1} title 'ε_0 of the noise, for "
            "a final ū_2 above {0}'",
            mass, columns.size() - 2);
        if (found.strength)
            figure.numbers.emplace_back(fmt::format("threshold{}", mass), *found.strength);
    }
    figure.plot.script += curves;
    figure.plot.data = {{"scan", columns}};
    return figure;
}

Figures draw(bool reduced) {
    Experiment experiment(reduced);
    return {spectra(experiment),
            portraits(experiment),
            regions(experiment),
            potentials(experiment, Scheme::symmetric, "fig12_potential"),
            potentials(experiment, Scheme::lpa, "fig15_lpa_potential"),
            threshold(experiment)};
}

}  // namespace

int main(int count, char** words) {
    return run({"flow_signal", "spectral-flow", draw}, count, words);
}
