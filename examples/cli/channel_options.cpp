#include "cli/channel_options.hpp"

#include <numbers>
#include <string_view>

#include <threebody/io/number.hpp>

#include "cli/numbers.hpp"
#include "support/score_json.hpp"

namespace cli {

using namespace threebody;

namespace {

constexpr int max_node = 1'000'000;

/// A number, or a multiple or fraction of pi such as "pi/3" or "2pi/5".
double parse_angle(const std::string& text) {
    const auto number = [&](std::string_view part) {
        const std::optional<double> value = io::parse_number(part);
        if (!value)
            numerics::refuse("--alpha: \"", text,
                             "\" is neither a number nor a fraction such as pi/3");
        return *value;
    };
    const std::size_t at = text.find("pi");
    if (at == std::string::npos) return number(text);
    std::string_view factor = std::string_view(text).substr(0, at);
    if (factor.ends_with('*')) factor.remove_suffix(1);
    const std::string_view rest = std::string_view(text).substr(at + 2);
    return (factor.empty() ? 1 : number(factor)) * std::numbers::pi /
           (rest.empty() ? 1 : number(rest.starts_with('/') ? rest.substr(1) : "?"));
}

}  // namespace

void ChannelOptions::add_to(CLI::App& command) {
    command.add_option("--node", node, "Node index n of the hyperangular mode")
        ->transform(whole_number(1, max_node));
    command.add_option("--alpha", alpha,
                       "Hyperangle in (0, pi/2]: a number, or a fraction such as pi/3");
    command
        .add_option("--convention", convention,
                    "Bessel order: 2n solves the Faddeev equation, n is the paper's")
        ->check(CLI::IsMember({"faddeev", "published"}));
    command.add_option("--order", order, "Any Bessel order, in place of the node's")
        ->transform(finite_number());
    command.add_option("--weight", weight, "Any weight c of the potential, in place of the node's")
        ->transform(finite_number());
}

void ChannelOptions::add_poles_to(CLI::App& command) {
    command.add_option("--poles", poles, "Displace each potential to about this many poles")
        ->transform(whole_number(3, limits::poles));
}

ScoreOptions<> ChannelOptions::score() const {
    Channel channel = convention == "published" ? Channel::published(node) : Channel(node);
    if (order || weight)
        channel = Channel(order.value_or(channel.order()), weight.value_or(channel.weight()));
    const double angle = parse_angle(alpha);
    numerics::require(angle > 0 && angle <= std::numbers::pi / 2,
                      "--alpha: the hyperangle must lie in (0, pi/2], not ", alpha,
                      "; write pi/2 for the upper end");
    return {channel, angle, poles};
}

nlohmann::json ChannelOptions::json() const {
    nlohmann::json json = support::score_json(score());
    json["convention"] = convention;
    return json;
}

void add_grid_options(CLI::App& command, search::GridShape& shape) {
    command.add_option("--steps", shape.steps, "Steps of the logarithmic grid")
        ->transform(whole_number(2, limits::steps));
    command.add_option("--log-range", shape.log_range, "Its radii run from exp(-RANGE) to 1")
        ->transform(positive_number());
}

}  // namespace cli
