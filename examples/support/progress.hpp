#pragma once

#include <chrono>
#include <string>

#include "support/stop.hpp"

namespace support {

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A bar on stderr, if that is a terminal. It is erased when the job ends.
class ProgressBar {
public:
    /// `start` is the share that an earlier run has done.
    explicit ProgressBar(std::string label, double start = 0);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// `share` runs from 0 to 1.
    void update(double share);

private:
    void erase() const;

    std::string label_;
    double start_;
    bool visible_;
    Stopwatch clock_;
    double drawn_at_ = 0;
    OnStop erase_on_stop_{[this] { erase(); }};
};

}  // namespace support
