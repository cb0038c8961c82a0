#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <threebody/spectral/fixed_point.hpp>
#include <threebody/spectral/region.hpp>

#include "../figure.hpp"

namespace figure {

/// Quartic trajectories in the plane of the barred u2 and u4, with the track of the pseudo-fixed
/// point over the scales, as the datasets NAME_paths and NAME_track and a gnuplot command.
[[nodiscard]] inline support::Plot portrait_panel(const std::string& name,
                                                  const threebody::spectral::Spectrum& spectrum,
                                                  const threebody::spectral::Scales& scales) {
    using namespace threebody::spectral;
    const Model model{.truncation = Truncation::quartic};
    const auto add = [](std::vector<Column>& columns, const Couplings& u, double last) {
        columns[0].values.push_back(u.leading);
        columns[1].values.push_back(u.quartic);
        columns[2].values.push_back(last);
    };
    const Couplings gap{NAN, NAN};  // gnuplot does not draw through it
    std::vector<Column> paths{{"u2", {}}, {"u4", {}}, {"symmetric", {}}};
    for (const Couplings& start : Box{{-0.3, 0.06, 18}, {-0.015, 0.105, 4}, {0, 0, 1}}.centres()) {
        const Trajectory path = flow(spectrum, {start.leading, start.quartic + 0.003},
                                     {scales.start, scales.end}, {model});
        const double symmetric = phase(model.scheme, ending(path)) == Phase::symmetric ? 1 : 0;
        for (const auto& point : path.points)
            add(paths, barred(spectrum, model.scheme, point).value_or(gap), symmetric);
        add(paths, gap, symmetric);
    }
    std::vector<Column> track{{"u2", {}}, {"u4", {}}, {"x", {}}};
    for (const double x : support::log_spaced(scales.start, scales.end, 60)) {
        const std::optional<FixedPoint> point = fixed_point(spectrum, x, model);
        add(track, point ? point->couplings : gap, x);
    }
    return {
        .script = fmt::format(
            "set xlabel 'ū_2'; set ylabel 'ū_4'; set xrange [-0.35:0.12]; set yrange [0:0.095]\n"
            "set key below; plot for [s=0:1] {0}_paths using 'u2':(column('symmetric') == s ? "
            "column('u4') : NaN) with lines lt 2-s lw 1 title word('broken symmetric', s+1), "
            "{0}_track using 'u2':'u4' with linespoints lc 'black' pt 7 ps 0.7 title "
            "'pseudo-fixed point'\n",
            name),
        .data = {{name + "_paths", paths}, {name + "_track", track}}};
}

}  // namespace figure
