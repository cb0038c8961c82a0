#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <variant>

#include <threebody/spectral/analysis.hpp>

namespace threebody::spectral {

namespace detail {

[[nodiscard]] inline Empirical spiked_spectrum(const SpikedModel& model,
                                               const AnalysisOptions& options,
                                               const Progress& progress) {
    const double variables = std::round(model.ratio * static_cast<double>(options.samples));
    require(variables <= limits::entries, "the ratio and the samples give too many variables");
    Eigen::MatrixXd data = planted_data(options.samples, static_cast<std::size_t>(variables),
                                        model.signal, Random(model.seed), progress);
    data *= std::sqrt(model.variance);
    return Empirical(data_spectrum(data, Scaling::none, progress).eigenvalues(), options.estimate);
}

/// An analysis that holds only the spectrum, its noise law and its default scales.
[[nodiscard]] inline FlowAnalysis begin_analysis(const SpectrumSource& source,
                                                 const AnalysisOptions& options,
                                                 const Progress& progress) {
    const auto samples = static_cast<double>(options.samples);
    FlowAnalysis analysis;
    if (const auto* model = std::get_if<SpikedModel>(&source)) {
        constexpr double largest_size = 1e18;  // fits in a size_t
        const MarchenkoPastur law(model->ratio, model->variance);
        const double longer_side = std::min(samples * std::max(model->ratio, 1.0), largest_size);
        analysis.law = law;
        analysis.scales = noise_scales(law, static_cast<std::size_t>(longer_side));
        if (model->signal.rank == 0) {
            analysis.spectrum = std::make_shared<MarchenkoPastur>(law);
        } else {
            analysis.spectrum =
                std::make_shared<Empirical>(spiked_spectrum(*model, options, progress));
        }
    } else if (const auto* sample = std::get_if<SampleSpectrum>(&source)) {
        analysis.spectrum = std::make_shared<Empirical>(sample->eigenvalues(), options.estimate);
        analysis.law = sample->law();
        analysis.scales = noise_scales(sample->law(), sample->longer_side());
    } else {
        analysis.spectrum = std::make_shared<PowerLaw>(std::get<PowerLaw>(source));
        analysis.scales = {1, 1 / samples};
    }
    return analysis;
}

/// The scales that the options ask for, with the noise law's unit of the field at their start.
[[nodiscard]] inline Scales chosen_scales(const FlowAnalysis& analysis,
                                          const AnalysisOptions& options) {
    const double start = options.start.value_or(analysis.scales.start);
    const double end = options.end.value_or(analysis.scales.end);
    require(end < start, "the flow would run upwards, from k^2 = ", start, " to ", end,
            "; it needs more samples, or a smaller end");
    const double unit = field_unit(analysis.law ? *analysis.law : *analysis.spectrum, start);
    require(std::isfinite(unit), "the start lies beyond the edge of the spectrum");
    return {start, end, unit};
}

/// The threshold of a spiked model, in the box and on the scales of its analysis.
[[nodiscard]] inline Threshold spiked_threshold(SpikedModel model, const FlowAnalysis& analysis,
                                                const AnalysisOptions& options,
                                                const Progress& progress) {
    double scanned = 0;
    const Progress report_scanned = [&](double /*share*/) { report(progress, scanned); };
    const auto region_at = [&](double strength) {
        model.signal.strength = strength;
        return symmetric_region(spiked_spectrum(model, options, report_scanned), analysis.box,
                                analysis.scales, options.region, report_scanned);
    };
    return shrinking_threshold(region_at, {}, [&](double share) {
        scanned = share;
        report(progress, share);
    });
}

}  // namespace detail

THREEBODY_HEAVY FlowAnalysis analyse_flow(const SpectrumSource& source,
                                          const AnalysisOptions& options,
                                          const Progress& progress) {
    const Model& model = options.region.flow.model;
    const auto* spiked = std::get_if<SpikedModel>(&source);
    if (options.threshold) {
        numerics::require(spiked != nullptr && spiked->signal.rank > 0,
                          "the threshold needs a spiked model with a signal");
        numerics::require(model.scheme == Scheme::symmetric,
                          "the threshold needs the symmetric scheme");
    }
    const Progress early_stage = numerics::unknown_stage_of(progress);
    FlowAnalysis analysis = detail::begin_analysis(source, options, early_stage);
    analysis.scales = detail::chosen_scales(analysis, options);
    const Spectrum& spectrum = *analysis.spectrum;
    const Scales& scales = analysis.scales;

    if (analysis.law) analysis.lambda0_squared = lambda0_squared(*analysis.law);
    if (const auto x0 = analysis.lambda0_squared; x0 && !spectrum.jumps().empty())
        analysis.smoothed_lambda0_squared = lambda0_squared(spectrum, *x0 / 1000, *x0 * 10);
    analysis.dimensions = dimensions(spectrum, scales.start);
    analysis.fixed_point = fixed_point(spectrum, scales.start, model);

    analysis.initial = options.initial.value_or(usual_couplings(model));
    analysis.trajectory = flow(spectrum, analysis.initial, scales, options.region.flow);
    analysis.box = options.box.value_or(Box::usual(model));
    analysis.region = symmetric_region(spectrum, analysis.box, scales, options.region,
                                       options.threshold ? early_stage : progress);
    analysis.failure =
        analysis.region.converged() ? analysis.trajectory.failure : analysis.region.failure;
    if (options.threshold) {
        analysis.threshold = detail::spiked_threshold(*spiked, analysis, options, progress);
        if (analysis.converged()) analysis.failure = analysis.threshold->failure;
    }
    return analysis;
}

}  // namespace threebody::spectral
