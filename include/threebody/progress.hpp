#pragma once

#include <functional>

#include <threebody/detail/ieee.hpp>

namespace threebody {

/// Is told the finished share of a job, from 0 to 1. It may throw to stop the job.
using Progress = std::function<void(double)>;

}  // namespace threebody
