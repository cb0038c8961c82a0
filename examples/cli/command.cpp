#include "cli/command.hpp"

#include <cstdio>
#include <exception>
#include <limits>
#include <memory>
#include <numbers>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <threebody/io/number.hpp>

#include "cli/ranks.hpp"
#include "support/cluster.hpp"

namespace cli {

using namespace threebody;

namespace {

constexpr int max_node = 1'000'000;

std::string json_text(const std::string& name, Report& report) {
    report.settings.update(
        {{"threads", numerics::thread_count()}, {"ranks", support::cluster::size()}});
    report.results.update(
        {{"command", name}, {"version", THREEBODY_VERSION}, {"settings", report.settings}});
    if (report.reading) report.results["input"] = reading_json(*report.reading);
    return report.results.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

/// Writes the files, and then prints the summary or the JSON on `stream`.
void publish(const std::string& name, const Common& common, Report report, std::FILE* stream) {
    std::exception_ptr no_picture;  // which must not cost the other results
    try {
        if (!common.plot.empty() && report.plot)
            report.files.push_back(support::draw(*report.plot, common.plot));
    } catch (const std::runtime_error&) {
        no_picture = std::current_exception();
    }
    support::write_together(report.files);
    if (report.reading) report.summary += reading_summary(*report.reading);
    const std::string text = common.json ? json_text(name, report) : std::move(report.summary);
    if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() ||
        std::fflush(stream) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write the result");
    }
    if (no_picture) std::rethrow_exception(no_picture);
    if (report.delivered) report.delivered();
    if (!report.failure.empty()) throw std::runtime_error(report.failure);
}

void execute(const std::string& name, const Common& common,
             const std::function<Report(const Common&)>& run, Ranks ranks) {
    namespace cluster = support::cluster;
#ifdef _OPENMP
    if (common.threads > 0) omp_set_num_threads(common.threads);
#endif
    if (!common.plot.empty()) support::check_picture_name(common.plot);
    require_same_inputs(named_inputs());
    if (ranks == Ranks::first) {
        const bool first = cluster::is_root();
        cluster::leave();
        if (!first) return;
    }
    OutputFolders folders;
    std::FILE* stream = stdout;
    cluster::on_root([&] {
        folders.make();
        if (check_files(common.json)) stream = stderr;
    });
    Report report = run(common);
    cluster::on_root([&] { publish(name, common, std::move(report), stream); });
}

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

void Report::add_table(const std::string& name, std::vector<support::Column> columns) {
    if (!name.empty()) files.push_back(support::csv_output(name, std::move(columns)));
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& example, std::function<Report(const Common&)> run,
                      Ranks ranks) {
    CLI::App& command = *app.add_subcommand(name, purpose);
    command.footer("Example:\n  threebody " + example);
    const auto common = std::make_shared<Common>();
    command.add_flag("--json", common->json, "Print one JSON object, at full precision");
    command.add_option("--threads", common->threads, "Threads to use (all)")
        ->transform(whole_number(1, 1024))
        ->default_str("");
    add_output(command, "--plot", common->plot, "Draw the result into a .png, .svg or .pdf file");
    add_mpi_flags(command);
    command.callback([=, work = std::move(run)] { execute(name, *common, work, ranks); });
    return command;
}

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
    auto* data = add_input(group, "--data", settings.data,
                           "Your own scaled potentials: a .npy file with one a row");
    reads_grid(data);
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

std::optional<io::Reading> settle_training_grid(support::TrainingSettings& settings,
                                                bool range_given) {
    if (settings.data.empty()) return std::nullopt;
    return settle_grid(settings.data, settings.shape.log_range, range_given);
}

nlohmann::json or_null(const std::optional<double>& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace cli
