#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>

#include "command.hpp"
#include "support/cluster.hpp"
#include "support/progress.hpp"

namespace {

int fail(const char* message, int status) {
    if (support::cluster::is_root())
        static_cast<void>(std::fprintf(stderr, "threebody: %s\n", message));
    return status;
}

int run(int count, char** words) {
    CLI::App app("Few-body and renormalization-group physics.", "threebody");
    app.set_version_flag("--version", THREEBODY_VERSION);
    app.require_subcommand(0, 1);
    app.option_defaults()->always_capture_default();
    for (const auto add : {cli::add_coupling, cli::add_generate, cli::add_loss, cli::add_train,
                           cli::add_search, cli::add_extrapolate})
        add(app);
    try {
        app.parse(count, words);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    }
    if (app.get_subcommands().empty())
        throw std::invalid_argument("choose a subcommand\n\n" + app.help());
    return 0;
}

}  // namespace

int main(int count, char** words) {
    const support::cluster::Membership membership;
    support::catch_interrupts();
    // A file past its size limit then fails like a full disk, with a message.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    try {
        return run(count, words);
    } catch (const CLI::ParseError& error) {
        return fail(error.what(), 2);
    } catch (const std::invalid_argument& error) {
        return fail(error.what(), 2);
    } catch (const support::Interrupted&) {
        return fail("interrupted; train and search go on from their checkpoint when run again", 1);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", 1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
}
