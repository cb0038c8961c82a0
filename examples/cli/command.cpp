#include "cli/command.hpp"

#include <cstdio>
#include <exception>
#include <limits>
#include <memory>
#include <system_error>
#include <utility>

#include <threebody/numerics/parallel.hpp>

#include "cli/ranks.hpp"
#include "support/cluster.hpp"

namespace cli {

using namespace threebody;

namespace {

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

void add_seed_option(CLI::App& command, std::uint64_t& seed, const std::string& name) {
    command.add_option(name, seed, "The same seed gives the same bits")
        ->transform(whole_number(0, std::numeric_limits<std::uint64_t>::max()));
}

nlohmann::json or_null(const std::optional<double>& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace cli
