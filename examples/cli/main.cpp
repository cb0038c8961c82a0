#include <csignal>
#include <exception>
#include <span>
#include <stdexcept>

#include "cli/command.hpp"
#include "cli/ranks.hpp"
#include "support/cluster.hpp"
#include "support/failure.hpp"
#include "support/messages.hpp"
#include "support/stop.hpp"

namespace {

void run(std::span<char* const> words) {
    cli::require_same_command(words);
    CLI::App app("Few-body and renormalization-group physics.", "threebody");
    app.set_version_flag("--version", THREEBODY_VERSION);
    app.require_subcommand(0, 1);
    app.option_defaults()->always_capture_default();
    for (const auto add :
         {cli::add_coupling, cli::add_generate, cli::add_loss, cli::add_train, cli::add_search,
          cli::add_dimer, cli::add_trimer, cli::add_adiabatic, cli::add_oscillator,
          cli::add_extrapolate, cli::add_flow, cli::add_detect})
        add(app);
    try {
        app.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::Success& request) {
        if (support::cluster::is_root()) app.exit(request);
        return;
    } catch (const CLI::ParseError& error) {
        throw std::invalid_argument(error.what());
    }
    if (app.get_subcommands().empty())
        throw std::invalid_argument("choose a subcommand\n\n" + app.help());
}

}  // namespace

int main(int count, char** arguments) {
    const std::span<char* const> words(arguments, static_cast<std::size_t>(count));
    // A file past its size limit then fails like a full disk, with a message.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    int status = 0;
    try {
        support::stop_on_signals();
        cli::join_ranks(words);
        support::cluster::together([&] { run(words); });
    } catch (const std::exception& error) {
        support::stop_if_told();  // Ctrl-C also cuts a piped input short, which is then no fault
        const support::Failure failure = support::failure_of(error);
        if (support::cluster::is_root()) support::print_error(failure.message);
        status = failure.status;
    }
    support::cluster::leave();
    support::stop_if_told();
    return status;
}
