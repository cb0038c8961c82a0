#include "support/progress.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "support/cluster.hpp"

namespace support {

ProgressBar::ProgressBar(std::string label, double start)
    : label_(std::move(label)),
      start_(start),
      visible_(cluster::is_root() && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    erase();
}

void ProgressBar::erase() const {
    if (visible_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void ProgressBar::update(double share) {
    const double now = clock_.seconds();
    if (!visible_ || now < drawn_at_ + 0.1) return;
    drawn_at_ = now;
    if (share <= start_) {
        fmt::print(stderr, "\r{}, {:.0f} s\033[K", label_, now);
        return;
    }
    constexpr int width = 30;
    const int filled = std::clamp(static_cast<int>(share * width), 0, width);
    const auto left = static_cast<int>(now * (1 - share) / (share - start_));
    fmt::print(stderr, "\r{} [{:=<{}}{:<{}}] {:3.0f}%, {}:{:02} left\033[K", label_, "", filled, "",
               width - filled, 100 * share, left / 60, left % 60);
}

}  // namespace support
