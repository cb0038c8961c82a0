#include "cli/extrapolate/method_report.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/number_lists.hpp"

namespace cli {

using namespace threebody::extrapolate;
using support::each;

namespace {

// Each `describe` adds a method's details to its JSON, and returns its remark.

std::string describe(const RecommendedDetails& details, nlohmann::json& json) {
    const bool s_shell = details.shells == Shells::s;
    json.update({{"s_shell", s_shell}, {"widening", details.widening}});
    return s_shell ? "for an s-shell nucleus" : "for an s- or p-shell nucleus";
}

std::string describe(const IsuDetails& details, nlohmann::json& json) {
    const IsuTally& tally = details.tally;
    const std::vector<double> predictions = tally.predictions();
    json.update({{"points", details.points}, {"predictions", predictions}});
    json["counts"]["trained"] = tally.trained();
    std::vector<std::string> counts;
    const auto add_count = [&](const char* cut, std::size_t left) {
        json["counts"][cut] = left;
        counts.push_back(fmt::format("{} {}", cut, left));
    };
    for (std::size_t i = 0; i < isu_cut_names.size(); ++i)
        add_count(isu_cut_names[i], tally.passed()[i]);
    add_count("top", tally.best());
    add_count("three_sigma", predictions.size());
    std::string remark =
        fmt::format("{} networks; after {}", tally.trained(), fmt::join(counts, ", "));
    if (predictions.size() < IsuTally::least_for_interval)
        remark += predictions.empty() ? ": none is left" : ": too few for an error";
    return remark;
}

std::string describe(const Tuda& details, nlohmann::json& json) {
    const std::vector<double> frequencies = each(details.sequences, &Sequence::hw);
    json.update({{"networks", details.networks},
                 {"hw", frequencies},
                 {"bin_width", details.histogram.width()}});
    return fmt::format("{} networks at hw = {:.4g}", details.networks,
                       fmt::join(frequencies, ", "));
}

std::string describe(const Exponential& details, nlohmann::json& json) {
    json["hw"] = details.hw;
    return fmt::format("at hw = {:g}{}", details.hw,
                       details.estimate.interval ? "" : "; an error needs a fourth Nmax there");
}

std::string describe(const DetailedResult<Infrared>& fit, nlohmann::json& json) {
    if (!fit.details) {
        json = {{"value", nullptr}, {"reason", fit.failure}};
        return fit.failure;
    }
    const auto& [estimate, momentum, residual, points] = *fit.details;
    json = estimate_json(fit);
    json.update({{"k", momentum},
                 {"residual", residual},
                 {"above_bound", fit.above_bound},
                 {"l_eff", each(points, &InfraredPoint::length)},
                 {"energy", each(points, &InfraredPoint::energy)}});
    return fmt::format("{:.6g} from {} points{}", estimate.value, points.size(),
                       fit.above_bound ? ", above the bound" : "");
}

std::string describe(const InfraredDetails& details, nlohmann::json& json) {
    const std::string envelope = describe(details.envelope, json["envelope"]);
    return fmt::format("envelope: {}; naive: {}", envelope, describe(details.naive, json["naive"]));
}

std::string describe(const CrossingPoint& details, nlohmann::json& json) {
    json["hw"] = details.hw;
    for (const auto& [hw, value] : details.all)
        json["crossings"].push_back({{"hw", hw}, {"value", value}});
    return fmt::format(
        "at hw = {:.4g}{}", details.hw,
        details.estimate.interval ? "" : "; an error needs a crossing at the Nmax before");
}

/// The value to the second digit of its error, then the errors and the remark.
std::string line_of(const char* name, const std::optional<Estimate>& estimate,
                    const std::string& remark) {
    std::string value = "-";
    std::string errors;
    if (estimate && estimate->interval) {
        const auto [lower, upper] = *estimate->interval;
        const int digits =
            static_cast<int>(std::clamp(2 - std::ceil(std::log10((upper - lower) / 2)), 0.0, 8.0));
        value = fmt::format("{:.{}f}", estimate->value, digits);
        errors = fmt::format("-{0:.{2}f} +{1:.{2}f}", estimate->value - lower,
                             upper - estimate->value, digits);
    } else if (estimate) {
        value = fmt::format("{:.5g}", estimate->value);
    }
    return fmt::format("{:<12} {:<10} {:<18} {}\n", name, value, errors, remark);
}

}  // namespace

MethodReport method_report(const Extrapolation& found, Method method, Observable observable) {
    const MethodResult& result = found[method];
    nlohmann::json json = estimate_json(result);
    std::string remark = result.obstacle == Obstacle::no_nucleus
                             ? "it needs --protons and --neutrons"
                             : result.failure;
    found.visit(method, [&](const auto& detailed) {
        if (detailed.details) remark = describe(*detailed.details, json);
    });
    if (result.estimate && observable == Observable::energy)
        json["above_bound"] = result.above_bound;
    if (result.above_bound) remark += "; above the variational bound";
    json[result.estimate ? "remark" : "reason"] = remark;
    return {remark, line_of(name_of(method), result.estimate, remark), json};
}

nlohmann::json estimate_json(const MethodResult& result) {
    const std::optional<Estimate>& estimate = result.estimate;
    nlohmann::json json{{"value", nullptr}, {"lower", nullptr}, {"upper", nullptr}};
    if (estimate) json["value"] = estimate->value;
    if (estimate && estimate->interval)
        json.update({{"lower", estimate->interval->lower}, {"upper", estimate->interval->upper}});
    return json;
}

}  // namespace cli
