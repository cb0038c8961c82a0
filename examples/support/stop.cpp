#include "support/stop.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "support/messages.hpp"

namespace support {

namespace {

std::atomic<int> received_signal = 0;

struct Stopping {
    std::recursive_mutex mutex;
    int deferrals = 0;
    std::list<std::function<void()>> actions;
};

/// It is never destroyed, because a signal may come while the program exits.
Stopping& stopping() {
    static auto* const state = new Stopping;
    return *state;
}

[[noreturn]] void die_of(int signal) {
    for (const std::function<void()>& action : stopping().actions) {
        try {
            action();
        } catch (const std::exception& error) {
            print_error(error.what());
        }
    }
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
    // The first process of a container cannot die of its own signal.
    constexpr int shell_offset = 128;
    std::_Exit(shell_offset + signal);
}

}  // namespace

void stop_on_signals() {
    struct sigaction action{};
    // The handler stays, because timeout and launchers send a signal twice.
    action.sa_handler = [](int signal) {
        int none = 0;
        received_signal.compare_exchange_strong(none, signal);
    };
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited{};
        sigaction(signal, nullptr, &inherited);
        if (inherited.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
    }
    // It polls, because a pipe to wake it would take a number that a user's /dev/fd/3 could name.
    std::thread([] {
        constexpr std::chrono::milliseconds interval(20);
        while (received_signal == 0) std::this_thread::sleep_for(interval);
        stop_if_told();
    }).detach();
}

void stop_if_told() {
    const DeferStop now;
}

DeferStop::DeferStop() {
    stopping().mutex.lock();
    if (++stopping().deferrals == 1 && received_signal != 0) die_of(received_signal);
}

DeferStop::~DeferStop() {
    --stopping().deferrals;
    stopping().mutex.unlock();
}

OnStop::OnStop(std::function<void()> action) {
    const DeferStop defer;
    entry_ = stopping().actions.insert(stopping().actions.begin(), std::move(action));
}

OnStop::~OnStop() {
    const DeferStop defer;
    stopping().actions.erase(entry_);
}

}  // namespace support
