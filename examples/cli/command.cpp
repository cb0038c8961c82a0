#include "command.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <numbers>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <threebody/io/detail/cells.hpp>

#include "support/cluster.hpp"
#include "support/progress.hpp"

namespace cli {

using namespace threebody;

namespace {

void publish(const std::string& name, const Common& common, Report report) {
    support::check_interrupt();
    std::string text = std::move(report.summary);
    if (common.json) {
        report.settings.update(
            {{"threads", detail::thread_count()}, {"ranks", support::cluster::size()}});
        report.results.update(
            {{"command", name}, {"version", THREEBODY_VERSION}, {"settings", report.settings}});
        text = report.results.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
    }
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write the result");
    }
    if (!common.plot.empty() && report.plot) support::draw(*report.plot, common.plot);
    if (report.delivered) report.delivered();
}

/// A number, or a multiple or fraction of pi such as "pi/3" or "2pi/5".
double parse_angle(const std::string& text) {
    const auto number = [&](std::string_view part) {
        const std::optional<double> value = io::detail::parse_number(part);
        if (!value)
            detail::refuse("--alpha: \"", text,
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

CLI::Validator number_above(double least, const std::string& kind) {
    return {[=](const std::string& text) {
                double value = NAN;
                return CLI::detail::lexical_cast(text, value) && std::isfinite(value) &&
                               value > least
                           ? std::string()
                           : fmt::format("\"{}\" is not a {} number", text, kind);
            },
            ""};
}

}  // namespace

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& example, std::function<Report(const Common&)> run) {
    CLI::App& command = *app.add_subcommand(name, purpose);
    command.footer("Example:\n  threebody " + example);
    const auto common = std::make_shared<Common>();
    command.add_flag("--json", common->json, "Print one JSON object, at full precision");
    command.add_option("--threads", common->threads, "Threads to use (all)")
        ->transform(whole_number(1, 1024))
        ->default_str("");
    command.add_option("--plot", common->plot, "Draw the result into a .png, .svg or .pdf file")
        ->check(output_file());
    command.callback([=, run = std::move(run)] {
#ifdef _OPENMP
        if (common->threads > 0) omp_set_num_threads(common->threads);
#endif
        if (!common->plot.empty()) support::check_picture_name(common->plot);
        Report report = run(*common);
        const std::string failure = report.failure;
        support::cluster::on_root([&] { publish(name, *common, std::move(report)); });
        if (!failure.empty()) throw std::runtime_error(failure);
    });
    return command;
}

void ChannelOptions::add_to(CLI::App& command) {
    command.add_option("--node", node, "Node index n of the hyperangular mode");
    command.add_option("--alpha", alpha,
                       "Hyperangle in (0, pi/2]: a number, or a fraction such as pi/3");
    command
        .add_option("--convention", convention,
                    "Bessel order: 2n solves the Faddeev equation, n is the paper's")
        ->check(CLI::IsMember({"faddeev", "published"}));
    command.add_option("--order", order, "Any Bessel order, in place of the node's")
        ->check(finite_number());
    command.add_option("--weight", weight, "Any weight c of the potential, in place of the node's")
        ->check(finite_number());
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
    detail::require(angle > 0 && angle <= std::numbers::pi / 2,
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
        ->check(positive_number());
}

void add_seed_option(CLI::App& command, std::uint64_t& seed, const std::string& name) {
    command.add_option(name, seed, "The same seed gives the same bits")
        ->transform(whole_number(0, std::numeric_limits<std::uint64_t>::max()));
}

CLI::App& add_training_options(CLI::App& command, support::TrainingSettings& settings) {
    command
        .add_option("--codec", settings.codec, "The boosted VAE ensemble, or principal components")
        ->check(CLI::IsMember({"vae", "pca"}));
    CLI::App& group = *command.add_option_group("Training");
    group.option_defaults()->always_capture_default();
    auto* data = group.add_option("--data", settings.data,
                                  "Your own scaled potentials: a .npy file with one a row");
    group
        .add_option("--count", settings.count,
                    "Random potentials; every eleventh is for the test set")
        ->transform(whole_number(33, 100'000'000))
        ->excludes(data);
    add_grid_options(group, settings.shape);
    group.get_option("--steps")->excludes(data);
    group
        .add_option("--members", settings.members,
                    "VAEs of three latent dimensions; PCA takes as many dimensions")
        ->transform(whole_number(1, 100));
    group.add_option("--epochs", settings.epochs, "Epochs for each VAE")
        ->transform(whole_number(1, 100'000));
    group.add_flag("--printed-recipe", settings.printed_recipe,
                   "Use the paper's standardisation and learning rates");
    return group;
}

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
    return {[=](std::string& text) {
                std::uint64_t value = 0;
                const auto [end, error] =
                    std::from_chars(text.data(), text.data() + text.size(), value);
                if (error != std::errc() || end != text.data() + text.size() || value < least ||
                    value > most) {
                    return fmt::format("\"{}\" is not a whole number from {} to the limit of {}",
                                       text, least, most);
                }
                text = std::to_string(value);
                return std::string();
            },
            ""};
}

CLI::Validator finite_number() {
    return number_above(-std::numeric_limits<double>::infinity(), "finite");
}
CLI::Validator positive_number() {
    return number_above(0, "positive");
}

CLI::Validator output_file() {
    return {
        [](const std::string& name) {
            namespace fs = std::filesystem;
            if (name.empty() || fs::is_directory(name))
                return '"' + name + "\" is not the name of a file";
            const fs::path folder = fs::absolute(name).parent_path();
            if (fs::exists(name) || (fs::is_directory(folder) && access(folder.c_str(), W_OK) == 0))
                return std::string();
            return "the folder " + folder.string() + " does not exist or cannot be written";
        },
        ""};
}

void protect_input(const std::string& input, const std::vector<std::string>& outputs) {
    std::error_code missing;
    for (const std::string& output : outputs) {
        detail::require(!std::filesystem::equivalent(input, output, missing), output,
                        " is the input; write to another file");
    }
}

nlohmann::json or_null(const std::optional<double>& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace cli
