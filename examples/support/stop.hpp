#pragma once

#include <functional>
#include <list>

// The end of a program that is told to stop. A thread of its own does that, so no solver has to
// look out for it, and the rest of the program only marks what must not be cut short or left over.

namespace support {

/// From now on SIGINT, SIGTERM and SIGHUP run the OnStop actions, and then the process dies of the
/// signal, which is how a shell knows to leave its loop. One that is ignored stays ignored.
void stop_on_signals();

/// Does not return if such a signal has come.
void stop_if_told();

/// While it lives, a stop waits, and no OnStop action runs. Keep it short, and wait for no other
/// program. If a signal has come before it, its constructor does not return.
class DeferStop {
public:
    DeferStop();
    DeferStop(const DeferStop&) = delete;
    DeferStop& operator=(const DeferStop&) = delete;
    ~DeferStop();
};

/// While it lives, a stop first runs this action, the newest first. It may run on another thread,
/// so change what it reads only under a DeferStop.
class OnStop {
public:
    explicit OnStop(std::function<void()> action);
    OnStop(const OnStop&) = delete;
    OnStop& operator=(const OnStop&) = delete;
    ~OnStop();

private:
    std::list<std::function<void()>>::iterator entry_;
};

}  // namespace support
