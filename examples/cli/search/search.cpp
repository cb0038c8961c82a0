#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <fmt/format.h>

#include <threebody/io/array_grid.hpp>
#include <threebody/numerics/statistics.hpp>

#include "cli/channel_options.hpp"
#include "cli/command.hpp"
#include "cli/search/training_options.hpp"
#include "support/array_output.hpp"
#include "support/charts.hpp"
#include "support/number_lists.hpp"
#include "support/searches.hpp"

namespace cli {

using namespace threebody;
using search::Finding;
using support::each;

namespace {

struct SearchArguments {
    std::string model;
    bool codec_given = false;
    support::TrainingSettings training;
    support::SearchSettings search;
    ChannelOptions channel;
    bool no_refine = false;
    bool range_given = false;
    std::string out;
};

double exponent_of(const Finding& finding) {
    return finding.fit.exponent();
}
double displacement_of(const Finding& finding) {
    return finding.fit.displacement;
}
double coverage_of(const Finding& finding) {
    return finding.score.coverage;
}

nlohmann::json to_json(const Finding& finding) {
    return {{"lc_loss", or_null(finding.score.lc_loss)},
            {"exponent", exponent_of(finding)},
            {"displacement", displacement_of(finding)},
            {"coverage", coverage_of(finding)},
            {"pole_count", finding.score.pole_count}};
}

std::string table_row(const char* stage, const std::vector<Finding>& findings) {
    const auto middle = [&](auto quantity) { return numerics::median(each(findings, quantity)); };
    return fmt::format("{:<16}{:>11.2e}{:>11.2e}{:>15.9f}{:>9.4f}{:>10.3f}\n", stage,
                       std::ranges::min(each(findings, &Finding::loss)), middle(&Finding::loss),
                       middle(exponent_of), middle(displacement_of), middle(coverage_of));
}

/// What the refined populations say.
std::string verdict(const std::vector<Finding>& findings, double tolerance) {
    std::vector<double> exponents;
    std::string failures;
    for (std::size_t i = 0; i < findings.size(); ++i) {
        if (findings[i].converged()) {
            exponents.push_back(exponent_of(findings[i]));
        } else if (i - exponents.size() < 10) {
            failures += fmt::format(
                "Population {} did not converge: LCLoss {:.2e}, p = {:.4f}, coverage {:.3f}\n",
                i + 1, findings[i].loss, exponent_of(findings[i]), coverage_of(findings[i]));
        }
    }
    std::string text =
        fmt::format("{} of {} populations converged to a limit cycle (LCLoss < {:.1g}).\n",
                    exponents.size(), findings.size(), tolerance) +
        failures;
    if (exponents.empty()) return text;
    const double exponent = numerics::median(exponents);
    return text +
           fmt::format(
               "The limit-cycle potential is 1/r^{:.4g}: p = {:.9f}, from {:.9f} to {:.9f}.\n",
               exponent, exponent, std::ranges::min(exponents), std::ranges::max(exponents));
}

std::vector<io::Column> history_columns(const ml::Rows<double>& history) {
    const auto rows = static_cast<std::size_t>(history.rows());
    return {{"generation", each(support::numbered(rows), [](double n) { return n - 1; })},
            {"best", each(history.col(0))},
            {"median", each(history.col(1))}};
}

/// The files of --out. A stream takes only the first.
std::vector<std::string> result_files(const std::string& out) {
    if (is_stream(out)) return {out};
    const io::Path folder = out;
    return {folder / "populations.csv", folder / "history.csv", folder / "potentials.npy",
            folder / "latent.npy", io::grid_file(folder / "potentials.npy")};
}

void add_result_files(Report& report, const std::vector<std::string>& names,
                      const search::SearchResult& result, double log_range) {
    const auto& [potentials, findings] = result.last_stage();
    report.add_table(names[0], {{"population", support::numbered(findings.size())},
                                {"lc_loss", each(findings, &Finding::loss)},
                                {"exponent", each(findings, exponent_of)},
                                {"displacement", each(findings, displacement_of)},
                                {"coverage", each(findings, coverage_of)},
                                {"converged", each(findings, &Finding::converged)}});
    if (names.size() == 1) return;
    report.add_table(names[1], history_columns(result.state.history));
    report.files.push_back(support::npy_output(names[2], ml::as_span(potentials),
                                               static_cast<std::size_t>(potentials.cols())));
    report.files.push_back(support::npy_output(names[3], ml::as_span(result.latent),
                                               static_cast<std::size_t>(result.latent.cols())));
    report.files.push_back(support::bytes_output(
        names[4], io::grid_text(static_cast<std::size_t>(potentials.cols()), log_range)));
}

support::Plot plot(const Grid<double>& grid, const search::SearchResult& result) {
    const ml::Rows<double>& before = result.genetic.potentials;
    const ml::Rows<double>& after = result.refined.potentials;
    const ml::Index shown = std::min<ml::Index>(before.rows(), 50);
    return {1400,
            620,
            fmt::format(R"(set multiplot layout 1,2
set xlabel 'generation'; set ylabel 'LCLoss of the winners'; set logscale y; set format y '%g'
plot history using 'generation':'median' with lines lt 1 title 'median', '' using 'generation':'best' with lines lt 2 title 'best'
set xlabel 'ln r'; set ylabel 'scaled potential Ũ + s'; unset logscale y
plot for [i=1:{0}] before using 'log_r':(column('u'.i)) with lines lt 5 lw 1 title (i == 1 ? 'genetic search' : ''), \
     for [i=1:{1}] after using 'log_r':(column('u'.i)) with lines lt 2 title (i == 1 ? 'refined' : '')
unset multiplot)",
                        shown, std::min(shown, after.rows())),
            {{"history", history_columns(result.state.history)},
             {"before", support::potential_columns(grid, before.topRows(shown))},
             {"after",
              support::potential_columns(grid, after.topRows(std::min(shown, after.rows())))}}};
}

support::Model chosen_model(const SearchArguments& options) {
    if (options.model.empty()) return support::cached_model(options.training);
    support::Model model = support::read_model(options.model);
    const char* const wanted = search::name_of(options.training.codec);
    numerics::require(!options.codec_given || model.kind == wanted, options.model,
                      ": its codec is not the ", wanted, " that --codec asks for");
    return model;
}

nlohmann::json populations_json(const search::SearchResult& result) {
    nlohmann::json populations;
    for (const Finding& finding : result.last_stage().findings) {
        nlohmann::json entry = to_json(finding);
        if (!result.refined.findings.empty()) {
            entry.update({{"converged", finding.converged()},
                          {"before", to_json(result.genetic.findings[populations.size()])}});
        }
        populations.push_back(entry);
    }
    return populations;
}

std::string search_summary(const support::Model& model, const support::SearchSettings& settings,
                           const support::SearchRun& searched) {
    const std::vector<Finding>& before = searched.result.genetic.findings;
    const std::vector<Finding>& after = searched.result.refined.findings;
    const std::string head =
        fmt::format("{} populations, {} generations, {} latent dimensions ({}){}\n\n",
                    before.size(), settings.generations, model.codec->latent_size(), model.kind,
                    searched.resumed ? ", resumed from a checkpoint" : "") +
        fmt::format("{:<16}{:>11}{:>11}{:>15}{:>9}{:>10}\n", "", "best LCLoss", "median",
                    "exponent p", "s", "coverage") +
        table_row("Genetic search", before);
    if (!settings.refine) {
        return head + fmt::format("\nThe median winner is close to 1/r^{:.3f}.\n",
                                  numerics::median(each(before, exponent_of)));
    }
    return head + table_row("Refined", after) + '\n' +
           verdict(after, search::loss_tolerance(model.codec->shape(), settings.score));
}

Report run(SearchArguments options, const Common& common) {
    const auto reading = settle_training_grid(options.training, options.range_given);
    support::SearchSettings settings = options.search;
    settings.score = options.channel.score();
    settings.refine = !options.no_refine;
    // Meet bad settings before minutes of training.
    search::check_score_options(options.training.shape, settings.score);

    const support::Model model = chosen_model(options);
    const search::GridShape shape = model.codec->shape();
    const support::CacheEntry checkpoint = support::search_checkpoint("search", model, settings);
    const support::SearchRun searched = support::run_search(model, settings, checkpoint);
    const search::SearchResult& result = searched.result;

    Report report{
        settings.json(),
        {{"resumed", searched.resumed},
         {"test_loss", model.test_loss},
         {"populations", populations_json(result)},
         {"seconds",
          {{"genetic", searched.genetic_seconds}, {"refinement", searched.refinement_seconds}}}},
        search_summary(model, settings, searched),
        result.failure};
    report.reading = reading;
    report.settings.update({{"convention", options.channel.convention},
                            {"codec", model.kind},
                            {"steps", shape.steps},
                            {"log_range", shape.log_range},
                            {"model", options.model.empty() ? options.training.json()
                                                            : nlohmann::json(options.model)}});
    if (!options.out.empty())
        add_result_files(report, result_files(options.out), result, shape.log_range);
    if (!common.plot.empty()) report.plot = plot(shape.grid(), result);
    report.delivered = [checkpoint] { checkpoint.discard(); };
    return report;
}

}  // namespace

void add_search(CLI::App& app) {
    const auto options = std::make_shared<SearchArguments>();
    CLI::App& command = add_command(
        app, "search", "Search a codec's latent space for the potential with a limit cycle",
        "search --codec pca --out results --plot search.png",
        [=](const Common& common) { return run(*options, common); }, Ranks::all);
    add_input(command, "--model", options->model,
              "A model from `train`; without one, it trains one and keeps it");
    command
        .add_option("--populations", options->search.genetic.populations,
                    "Independent genetic searches")
        ->transform(whole_number(1, 100'000));
    command.add_option("--generations", options->search.generations, "Generations of each")
        ->transform(whole_number(0, 1'000'000));
    command.add_flag("--no-refine", options->no_refine, "Stop after the paper's genetic algorithm");
    command.add_flag("--displacement-networks", options->search.displacement_networks,
                     "Displace by the paper's networks, not by the closed form");
    CLI::Option* out =
        command.add_option("--out", options->out, "A folder for the tables and the potentials");
    writes(makes_folder(out), result_files);
    add_seed_option(command, options->search.genetic.seed);
    options->channel.add_to(command);
    options->channel.add_poles_to(command);
    CLI::App& training = add_training_options(command, options->training);
    add_seed_option(training, options->training.seed, "--training-seed");
    command.parse_complete_callback([=, &command, &training] {
        options->range_given = command.count("--log-range") > 0;
        options->codec_given = command.count("--codec") > 0;
        numerics::require(options->model.empty() || training.count_all() == 0,
                          "--model is already trained, so it takes no training options");
    });
}

}  // namespace cli
