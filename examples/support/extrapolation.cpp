#include "support/extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <threebody/extrapolate/crossing.hpp>
#include <threebody/extrapolate/exponential.hpp>
#include <threebody/extrapolate/infrared.hpp>
#include <threebody/extrapolate/isu.hpp>
#include <threebody/extrapolate/tuda.hpp>

#include "support/charts.hpp"
#include "support/cluster.hpp"
#include "support/number_lists.hpp"
#include "support/progress.hpp"

namespace support {

using namespace threebody::extrapolate;

namespace {

/// In rounds, so that the memory does not grow with the count.
IsuTally train_on_all_ranks(const IsuEnsemble& ensemble, std::size_t count) {
    constexpr std::size_t width = 3;
    const std::size_t round = 1024 * static_cast<std::size_t>(cluster::size());
    IsuTally tally;
    ProgressBar bar("Training the ISU networks");
    for (std::size_t first = 0; first < count; first += round) {
        const auto train = [&](std::size_t begin, std::size_t end, double* out) {
            bar.update(static_cast<double>(first) / static_cast<double>(count));
            for (const IsuVerdict& verdict : ensemble.train(first + begin, end - begin)) {
                out = std::ranges::copy(std::array{static_cast<double>(verdict.cuts_passed),
                                                   verdict.test_rms, verdict.value},
                                        out)
                          .out;
            }
        };
        const std::vector<double> rows =
            cluster::share_rows(std::min(round, count - first), width, train);
        for (std::size_t at = 0; at < rows.size(); at += width)
            tally.add({static_cast<std::size_t>(rows[at]), rows[at + 1], rows[at + 2]});
    }
    return tally;
}

MethodResult from_exponential(const BasisTable& table) {
    const auto [estimate, hw] = exponential(table);
    return {.estimate = estimate,
            .remark = fmt::format("at hw = {:g}{}", hw,
                                  estimate.interval ? "" : "; an error needs a fourth Nmax there"),
            .details = {{"hw", hw}}};
}

MethodResult from_crossing(const BasisTable& table) {
    const auto [estimate, hw, all] = crossing_point(table);
    MethodResult finding{
        .estimate = estimate,
        .remark =
            fmt::format("at hw = {:.4g}{}", hw,
                        estimate.interval ? "" : "; an error needs a crossing at the Nmax before"),
        .details = {{"hw", hw}}};
    for (const Crossing& one : all)
        finding.details["crossings"].push_back({{"hw", one.hw}, {"value", one.value}});
    return finding;
}

}  // namespace

MethodResult Extrapolator::recommended(const Table& table) {
    // A table that is too short is refused before any training.
    static_cast<void>(threebody::extrapolate::detail::Pattern(table));
    const bool s_shell = settings_.protons && settings_.neutrons &&
                         std::max(*settings_.protons, *settings_.neutrons) <= 2;
    if (!recommender_)
        recommender_ = kept_recommender(table.observable(), s_shell, settings_.networks);
    return {.estimate = (*recommender_)(table),
            .remark = s_shell ? "for an s-shell nucleus" : "for an s- or p-shell nucleus",
            .details = {{"s_shell", s_shell}, {"widening", recommender_->widening}}};
}

MethodResult Extrapolator::isu(const Table& table) const {
    const Table part = table.select(settings_.isu_window.value_or(isu_window));
    IsuCuts cuts = IsuCuts::of(table.observable());
    if (settings_.paper_cuts) cuts.settling.reset();
    const std::size_t quick = std::min<std::size_t>(3000, 300'000 / part.points().size());
    const IsuTally tally =
        train_on_all_ranks(IsuEnsemble(part, {.cuts = cuts, .seed = settings_.seed}),
                           settings_.isu_networks.value_or(quick));
    const std::vector<double> predictions = tally.predictions();
    MethodResult finding{.estimate = tally.estimate(),
                         .remark = fmt::format("{} networks; after", tally.trained())};
    nlohmann::json counts{{"trained", tally.trained()}};
    const auto count = [&](const std::string& cut, std::size_t left) {
        counts[cut] = left;
        finding.remark += fmt::format("{} {} {}", counts.size() > 2 ? "," : "", cut, left);
    };
    for (std::size_t i = 0; i < isu_cut_names.size(); ++i)
        count(isu_cut_names[i], tally.passed()[i]);
    count("top", tally.best());
    count("three_sigma", predictions.size());
    if (!finding.estimate || !finding.estimate->interval)
        finding.remark += predictions.empty() ? ": none is left" : ": too few for an error";
    finding.details = {
        {"points", part.points().size()}, {"counts", counts}, {"predictions", predictions}};
    if (predictions.size() > 1) finding.bins = histogram(predictions, 10);
    return finding;
}

MethodResult Extrapolator::tuda(const Table& table) {
    const std::vector<double> frequencies = each(tuda_sequences(table), &Sequence::hw);
    if (tuda_networks_.empty()) tuda_networks_ = kept_tuda(table.observable(), settings_.networks);
    const Tuda result = threebody::extrapolate::tuda(table, tuda_networks_);
    const Histogram& bins = result.histogram;
    return {.estimate = result.estimate,
            .remark = fmt::format("{} networks at hw = {:.4g}", tuda_networks_.size(),
                                  fmt::join(frequencies, ", ")),
            .details = {{"networks", tuda_networks_.size()},
                        {"hw", frequencies},
                        {"bin_width", bins.width()}},
            .bins = {{"centre", spaced(bins.centre(0), bins.centre(bins.counts().size() - 1),
                                       bins.counts().size())},
                     {"count", bins.smoothed()}}};
}

/// The envelope's value or else the naive one, but never one above the variational bound.
MethodResult Extrapolator::infrared(const Table& table) const {
    threebody::extrapolate::detail::need(table.observable() == Observable::energy,
                                         "it applies to energies");
    threebody::extrapolate::detail::need(settings_.protons && settings_.neutrons,
                                         "it needs --protons and --neutrons");
    const Nucleus nucleus{*settings_.protons, *settings_.neutrons};
    MethodResult finding{.applicable = false};
    const auto fit = [&](const char* name, auto method) {
        nlohmann::json& details = finding.details[name];
        finding.remark += fmt::format("{}{}: ", finding.remark.empty() ? "" : "; ", name);
        try {
            const Infrared result = method();
            const bool allowed = result.estimate.value <= table.lowest();
            finding.applicable = true;
            if (allowed && !finding.estimate) finding.estimate = result.estimate;
            finding.remark += fmt::format("{:.6g} from {} points{}", result.estimate.value,
                                          result.points.size(), allowed ? "" : ", above the bound");
            details = estimate_json(result.estimate);
            details.update({{"k", result.momentum},
                            {"residual", result.residual},
                            {"above_bound", !allowed},
                            {"l_eff", each(result.points, &InfraredPoint::length)},
                            {"energy", each(result.points, &InfraredPoint::energy)}});
        } catch (const TooLittleData& lack) {
            finding.remark += lack.what();
            details = {{"value", nullptr}, {"reason", lack.what()}};
        }
    };
    fit("envelope", [&] { return envelope_infrared(table, nucleus); });
    fit("naive", [&] { return naive_infrared(table, nucleus, settings_.least_cutoff); });
    return finding;
}

MethodResult Extrapolator::dispatch(Method method, const Table& table) {
    try {
        switch (method) {
            case Method::recommended:
                return recommended(table);
            case Method::isu:
                return isu(table);
            case Method::tuda:
                return tuda(table);
            case Method::exponential:
                return from_exponential(table);
            case Method::infrared:
                return infrared(table);
            default:
                return from_crossing(table);
        }
    } catch (const TooLittleData& lack) {
        return {.remark = lack.what(), .applicable = false};
    }
}

MethodResult Extrapolator::apply(Method method, const Table& table) {
    MethodResult finding;
    const auto work = [&] { finding = dispatch(method, table); };
    method == Method::isu ? work() : cluster::on_root(work);
    finding.nmax = table.curves().back().nmax();
    if (finding.estimate && table.observable() == Observable::energy) {
        const bool above = finding.estimate->value > table.lowest();
        finding.details["above_bound"] = above;
        if (above) finding.remark += "; above the variational bound";
    }
    return finding;
}

std::vector<MethodResult> Extrapolator::history(Method method, const Table& table,
                                                std::size_t count) {
    std::vector<MethodResult> findings;
    for (const Curve& curve :
         std::span(table.curves()).last(std::min(count, table.curves().size())))
        findings.push_back(apply(method, table.select({.nmax = curve.nmax()})));
    return findings;
}

nlohmann::json estimate_json(const std::optional<Estimate>& estimate) {
    nlohmann::json json{{"value", nullptr}, {"lower", nullptr}, {"upper", nullptr}};
    if (estimate) json["value"] = estimate->value;
    if (estimate && estimate->interval)
        json.update({{"lower", estimate->interval->lower}, {"upper", estimate->interval->upper}});
    return json;
}

std::vector<Column> estimate_columns(const std::vector<MethodResult>& findings) {
    std::vector<Column> columns{{"nmax", {}}, {"value", {}}, {"lower", {}}, {"upper", {}}};
    for (const MethodResult& finding : findings) {
        if (!finding.estimate) continue;
        const auto [lower, upper] = finding.estimate->interval.value_or(Interval{NAN, NAN});
        const std::array row{static_cast<double>(finding.nmax), finding.estimate->value, lower,
                             upper};
        for (std::size_t i = 0; i < row.size(); ++i) columns[i].values.push_back(row[i]);
    }
    return columns;
}

}  // namespace support
