#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include <fmt/format.h>

#include <threebody/spectral/empirical.hpp>
#include <threebody/spectral/fixed_point.hpp>
#include <threebody/spectral/threshold.hpp>

#include "cli/spectral/spectrum_options.hpp"
#include "support/flow_charts.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody::spectral;
using nlohmann::json;
using numerics::require;

namespace {

struct FlowCommand {
    support::SpectrumFile file;
    std::optional<double> ratio;
    std::optional<double> dimension;
    double variance = 1;
    Signal signal{0, 1};
    std::uint64_t seed = 0;
    bool threshold = false;
    EmpiricalOptions estimate;

    std::string scheme = "symmetric";
    std::string truncation = "sextic";
    std::string kinematics = "scalar";
    RegionOptions region;
    std::optional<double> start;
    std::optional<double> end;
    std::vector<double> initial;
    std::vector<double> box;
    std::vector<std::size_t> cells;
    std::string out;

    [[nodiscard]] std::size_t samples() const { return file.samples > 0 ? file.samples : 2000; }
};

/// A spectrum, with the noise law that sets its scales and units. A power law has none.
struct Subject {
    std::unique_ptr<Spectrum> spectrum;
    std::optional<MarchenkoPastur> law;
    Scales scales;
    std::string description;
};

Empirical planted(const FlowCommand& options, double strength) {
    const double variables = std::round(*options.ratio * static_cast<double>(options.samples()));
    require(variables <= threebody::spectral::limits::entries,
            "--ratio and --samples give too many variables");
    const Eigen::MatrixXd data =
        std::sqrt(options.variance) *
        support::planted_data(options.samples(), static_cast<std::size_t>(variables),
                              {options.signal.rank, strength}, threebody::Random(options.seed));
    return Empirical(data_spectrum(data).eigenvalues(), options.estimate);
}

Subject choose_subject(const FlowCommand& options, Report& report,
                       std::vector<std::string>& notes) {
    if (options.dimension) {
        report.settings["dimension"] = *options.dimension;
        return {std::make_unique<PowerLaw>(*options.dimension),
                std::nullopt,
                {1, 1 / static_cast<double>(options.samples())},
                fmt::format("Power law in {:g} dimensions", *options.dimension)};
    }
    if (options.ratio) {
        const MarchenkoPastur law(*options.ratio, options.variance);
        const double size = static_cast<double>(options.samples()) * std::max(*options.ratio, 1.0);
        Subject subject{std::make_unique<MarchenkoPastur>(law), law,
                        noise_scales(law, static_cast<std::size_t>(std::min(size, 1e18))),
                        fmt::format("Marchenko-Pastur noise, K = {:g}, variance {:g}",
                                    *options.ratio, options.variance)};
        report.settings.update({{"ratio", *options.ratio},
                                {"variance", options.variance},
                                {"samples", options.samples()}});
        if (options.signal.rank == 0) return subject;
        report.settings.update({{"rank", options.signal.rank},
                                {"strength", options.signal.strength},
                                {"seed", options.seed}});
        subject.spectrum = std::make_unique<Empirical>(planted(options, options.signal.strength));
        subject.description += fmt::format(", sampled with a signal of rank {} and strength {:g}",
                                           options.signal.rank, options.signal.strength);
        return subject;
    }
    require(!options.file.name.empty(), "flow needs a FILE, --ratio or --dimension");
    support::Observations input = support::read_observations(options.file);
    const SampleSpectrum sample = support::sample_spectrum(input, options.file);
    notes = input.notes;
    report.reading = input.reading;
    report.settings = spectrum_settings(options.file, input.kind);
    report.results.update({{"ratio", sample.ratio()},
                           {"variables", sample.variables()},
                           {"variance", sample.mean_variance()}});
    return {std::make_unique<Empirical>(sample.eigenvalues(), options.estimate), sample.law(),
            noise_scales(sample.law(), sample.longer_side()),
            fmt::format("{} variables, in the units of noise with K = {:.4g} and variance {:.5g}",
                        sample.variables(), sample.ratio(), sample.mean_variance())};
}

json couplings_json(const std::optional<Couplings>& u) {
    return u ? json{u->leading, u->quartic, u->sextic} : json();
}

std::string couplings_text(const std::optional<Couplings>& u) {
    return u ? fmt::format("({:.10g}, {:.10g}, {:.10g})", u->leading, u->quartic, u->sextic)
             : "undefined in a gap";
}

void add_lambda0(Report& report, const Subject& subject) {
    const std::optional<double> x0 = subject.law ? lambda0_squared(*subject.law) : std::nullopt;
    report.results["lambda0_squared"] = or_null(x0);
    report.summary += x0 ? fmt::format("Lambda0^2     {:.10g}, at the eigenvalue {:.10g}\n", *x0,
                                       subject.law->eigenvalue(*x0))
                         : "Lambda0^2     none: the dimension of u8 keeps its sign\n";
    if (x0 && !subject.spectrum->jumps().empty()) {
        const std::optional<double> own = lambda0_squared(*subject.spectrum, *x0 / 1000, *x0 * 10);
        report.results["smoothed_lambda0_squared"] = or_null(own);
        if (own)
            report.summary += fmt::format(
                "              for the noise law; {:.4g} for the smoothed spectrum\n", *own);
    }
}

void add_start(Report& report, const Subject& subject, const Model& model) {
    const Scales& scales = subject.scales;
    report.summary +=
        fmt::format("Scales        k^2 from {:.6g} to {:.6g}\n", scales.start, scales.end);
    report.results.update({{"dimensions", nullptr}, {"fixed_point", nullptr}});
    if (const std::optional<Dimensions> found = dimensions(*subject.spectrum, scales.start)) {
        report.summary += "Dimensions   ";
        for (int power = 2; power <= 10; power += 2) {
            report.results["dimensions"][fmt::format("u{}", power)] = found->coupling(power);
            report.summary += fmt::format(" u{} {:.4f},", power, found->coupling(power));
        }
        report.summary += " at the start\n";
    }
    if (const std::optional<FixedPoint> point =
            fixed_point(*subject.spectrum, scales.start, model)) {
        report.results["fixed_point"] = {{"couplings", couplings_json(point->couplings)},
                                         {"eta", point->eta},
                                         {"nu", point->nu}};
        report.summary +=
            fmt::format("Fixed point   {}{}\n              nu {:.10g}, eta {:.10g}\n",
                        couplings_text(point->couplings),
                        subject.law ? ", frozen at the start" : "", point->nu, point->eta);
    }
}

Trajectory add_trajectory(Report& report, const Subject& subject, const FlowCommand& options) {
    const Model& model = options.region.flow.model;
    std::vector<double> u = options.initial;
    if (u.empty()) {
        u = model.scheme == Scheme::symmetric ? std::vector{-0.02, 0.01, 1e-3}
                                              : std::vector{5.0, 0.01, 1e-4};
        if (model.truncation == Truncation::quartic) u.pop_back();
    }
    require(u.size() == 2 || u.size() == 3, "--initial needs two or three couplings");
    u.resize(3);
    report.settings["initial"] = u;
    const Couplings start{u[0], u[1], u[2]};
    Trajectory path = flow(*subject.spectrum, start, subject.scales, options.region.flow);
    if (path.points.empty()) throw std::runtime_error("the spectrum has no modes at the start");
    if (path.status == Status::unconverged) report.failure = "the trajectory has not converged";
    const Point& last = path.points.back();
    const std::optional<Couplings> bars = barred(*subject.spectrum, model.scheme, last);
    report.results["trajectory"] = {{"status", name(path.status)},
                                    {"scale", last.scale},
                                    {"couplings", couplings_json(last.couplings)},
                                    {"barred", couplings_json(bars)},
                                    {"z", last.z},
                                    {"eta", last.eta}};
    report.summary +=
        fmt::format("Trajectory    from {}: {} at k^2 = {:.6g}\n              barred {}\n",
                    couplings_text(start), name(path.status), last.scale, couplings_text(bars));
    return path;
}

Box choose_box(const FlowCommand& options) {
    Box box = Box::usual(options.region.flow.model);
    const std::array axes{&box.leading, &box.quartic, &box.sextic};
    require(options.box.empty() || options.box.size() == 4 || options.box.size() == 6,
            "--box needs LOW,HIGH for two or three couplings");
    require(options.cells.size() <= 3 && options.cells.size() != 1,
            "--cells needs a number for two or three couplings");
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (2 * i < options.box.size())
            *axes[i] = {options.box[2 * i], options.box[2 * i + 1], axes[i]->cells};
        if (i < options.cells.size()) axes[i]->cells = options.cells[i];
    }
    return box;
}

void add_region(Report& report, const Subject& subject, const FlowCommand& options) {
    const Box box = choose_box(options);
    const auto scan = [&](const Spectrum& spectrum) {
        return symmetric_region(spectrum, box, subject.scales, options.region);
    };
    const Region region = scan(*subject.spectrum);
    const bool has_mass = options.region.flow.model.scheme == Scheme::symmetric;
    const std::size_t physical = region.count(Cell::physical);
    report.settings.update({{"box", box_json(box)}, {"least_mass", options.region.least_mass}});
    report.results["region"] = {{"cells", region.cells.size()},
                                {"inside", region.size()},
                                {"physical", has_mass ? json(physical) : json()},
                                {"unknown", region.count(Cell::unknown)}};
    report.summary +=
        fmt::format("R0            {} of {} cells{}\n              in the box {}\n", region.size(),
                    region.cells.size(),
                    has_mass ? fmt::format(", {} of them physical", physical) : "", box_text(box));
    if (region.count(Cell::unknown) > 0)
        report.failure = "some cells of the box have not converged";
    if (!options.threshold) return;

    require(has_mass, "--threshold needs the symmetric scheme");
    support::ProgressBar bar("Strengths");
    const Threshold found =
        shrinking_threshold([&](double strength) { return scan(planted(options, strength)); }, {},
                            [&](double share) { bar.update(share); });
    json& entry = report.results["threshold"];
    entry = {{"strength", or_null(found.strength)}, {"error", found.error}};
    for (const auto& [strength, inside, kept] : found.scan)
        entry["scan"].push_back({{"strength", strength}, {"inside", inside}, {"kept", kept}});
    report.summary +=
        found.strength
            ? fmt::format("Threshold     the physical cells start to go at the strength {:.2f}\n",
                          *found.strength)
            : fmt::format(
                  "Threshold     none: the {} physical cells of the noise last to the strength "
                  "{:g}\n",
                  found.scan.back().kept, found.scan.back().strength);
}

support::Plot picture(const Subject& subject, Scheme scheme, const Trajectory& path) {
    const auto scales = support::log_spaced(subject.scales.end, 2 * subject.scales.start, 200);
    support::Plot plot{
        1900,
        600,
        "set multiplot layout 1,3\nset logscale x; set format x '10^{%T}'; set key above\n"
        "set yrange [-3<*:*<3]\n" +
            support::plot_dimensions("dimensions") +
            fmt::format("set yrange [*:*]; set ylabel 'coupling'\n"
                        "plot for [i=1:3] path using 'x':(column(3+i)) with lines lt i title "
                        "word('{} u_4 u_6', i)\n"
                        "unset logscale x; set format x '%h'\n",
                        scheme == Scheme::symmetric ? "u_2" : "κ"),
        {{"dimensions", support::dimension_curves(*subject.spectrum, scales)},
         {"path", support::trajectory_curves(*subject.spectrum, scheme, path)}}};
    append(plot, support::potential_panel("potential", scheme, path));
    plot.script += "unset multiplot";
    return plot;
}

Report run(FlowCommand options, const Common& common) {
    Model& model = options.region.flow.model;
    if (options.scheme != "symmetric")
        model.scheme = options.scheme == "lpa" ? Scheme::lpa : Scheme::lpa_prime;
    if (options.truncation == "quartic") model.truncation = Truncation::quartic;
    if (options.kinematics == "isotropic") model.kinematics = Kinematics::isotropic;

    Report report{json::object(), json::object()};
    std::vector<std::string> notes;
    Subject subject = choose_subject(options, report, notes);
    Scales& scales = subject.scales;
    scales.start = options.start.value_or(scales.start);
    scales.end = options.end.value_or(scales.end);
    require(scales.end < scales.start, "the flow would run upwards, from k^2 = ", scales.start,
            " to ", scales.end, "; it needs more samples, or a smaller --end");
    scales.field_unit = field_unit(subject.law ? *subject.law : *subject.spectrum, scales.start);
    require(std::isfinite(*scales.field_unit), "--start lies beyond the edge of the spectrum");
    report.settings.update({{"scheme", options.scheme},
                            {"truncation", options.truncation},
                            {"kinematics", options.kinematics},
                            {"running_regulator", model.running_regulator},
                            {"tolerance", options.region.flow.tolerance},
                            {"smoothing", options.estimate.smoothing},
                            {"drop", options.estimate.drop},
                            {"start", scales.start},
                            {"end", scales.end},
                            {"field_unit", *scales.field_unit}});
    report.summary = fmt::format("{}\nScheme        {}, {}\n", subject.description, options.scheme,
                                 options.truncation);
    add_lambda0(report, subject);
    add_start(report, subject, model);
    const Trajectory path = add_trajectory(report, subject, options);
    add_region(report, subject, options);
    add_notes(report, notes);
    if (!options.out.empty()) {
        report.add_table(options.out,
                         support::trajectory_curves(*subject.spectrum, model.scheme, path));
    }
    if (!common.plot.empty()) report.plot = picture(subject, model.scheme, path);
    return report;
}

}  // namespace

void add_flow(CLI::App& app) {
    const auto options = std::make_shared<FlowCommand>();
    CLI::App& command = add_command(
        app, "flow", "Dimensions, RG flow and symmetric region of a covariance spectrum",
        "flow --ratio 0.75 --scheme lpa-prime --initial=30,0.01,1e-4 --plot flow.png",
        [=](const Common& common) { return run(*options, common); });
    const auto positive = [&](const char* name, auto& value, const char* purpose) {
        return command.add_option(name, value, purpose)->transform(positive_number());
    };
    const auto choice = [&](const char* name, std::string& value, const char* purpose,
                            const std::vector<std::string>& words) {
        command.add_option(name, value, purpose)->check(CLI::IsMember(words));
    };
    CLI::Option* file = add_spectrum_file(command, options->file);
    CLI::Option* ratio =
        positive("--ratio", options->ratio, "Noise with K = variables / samples, of 2000 --samples")
            ->excludes(file);
    positive("--dimension", options->dimension, "A power law: field theory in so many dimensions")
        ->excludes(file)
        ->excludes(ratio);
    positive("--variance", options->variance, "Of that noise")->needs(ratio);
    CLI::Option* rank =
        command.add_option("--rank", options->signal.rank, "Sample it, with a signal of this rank")
            ->transform(whole_number(1, threebody::spectral::limits::side))
            ->default_str("")
            ->needs(ratio);
    command.add_option("--strength", options->signal.strength, "1 is the BBP threshold")
        ->transform(finite_number())
        ->needs(rank);
    command.add_flag("--threshold", options->threshold, "Find the strength that shrinks epsilon0")
        ->needs(rank);
    add_seed_option(command, options->seed);
    positive("--smoothing", options->estimate.smoothing, "Of the density of a sampled spectrum");
    command.add_option("--drop", options->estimate.drop, "Leave out its largest eigenvalues")
        ->transform(whole_number(0, threebody::spectral::limits::entries));

    choice("--scheme", options->scheme, "Expand around M = 0, or around the minimum",
           {"symmetric", "lpa", "lpa-prime"});
    choice("--truncation", options->truncation, "The highest coupling", {"quartic", "sextic"});
    choice("--kinematics", options->kinematics, "Of eta in LPA'", {"scalar", "isotropic"});
    command.add_flag("--running-regulator", options->region.flow.model.running_regulator,
                     "Differentiate the regulator's Z in LPA'");
    positive("--start", options->start, "The first k^2 (Lambda0^2 of the noise law)");
    positive("--end", options->end, "The last k^2 (1 / samples, for unit variance)");
    positive("--tolerance", options->region.flow.tolerance, "Relative, for each step");
    add_list(command, "--initial", options->initial,
             "Barred u2 or kappa, u4 and u6, as --initial=A,B,C");
    add_list(command, "--box", options->box,
             "Their ranges for R0, as --box=LOW,HIGH,LOW,HIGH,LOW,HIGH");
    add_list(command, "--cells", options->cells, "Cells along each range (20,20,5)",
             whole_number(1, threebody::spectral::limits::cells));
    positive("--least-mass", options->region.least_mass, "The final barred u2 of a physical cell");
    add_output(command, "--out", options->out, "Write the trajectory as CSV");
}

}  // namespace cli
