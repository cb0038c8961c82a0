#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <threebody/numerics/progress.hpp>

namespace threebody::numerics {

enum class Sharing : unsigned char {
    balanced,  ///< A free thread takes the next task: for tasks of unknown cost.
    pinned,    ///< A thread keeps its share from call to call, and with it its cached data.
    serial,    ///< All on this thread: for tasks that are quicker than waking another.
};

/// Refers to a task without its type, so that the loop below is compiled once and each task once.
class TaskRef {
public:
    template <class Task>
    TaskRef(const Task& task)
        : task_(&task), call_([](const void* erased, std::size_t index) {
              (*static_cast<const Task*>(erased))(index);
          }) {}

    void operator()(std::size_t index) const { call_(task_, index); }

private:
    const void* task_;
    void (*call_)(const void*, std::size_t);
};

/// Runs task(0), ..., task(count - 1) on OpenMP's threads. The tasks must not depend on the thread
/// count; then neither does the result. Inside a task everything runs on one thread, Eigen's
/// products included, whose blocking would otherwise change with that count.
/// If tasks throw, the exception of the lowest index reaches the caller.
[[gnu::noinline]] inline void parallel_for(std::size_t count, TaskRef task,
                                           [[maybe_unused]] Sharing sharing = Sharing::balanced) {
#ifdef _OPENMP
    if (sharing != Sharing::serial && omp_get_max_threads() > 1) {
        std::exception_ptr error;
        std::atomic<std::size_t> failed = count;
        const auto attempt = [&](std::size_t index) {
            if (index > failed.load(std::memory_order_relaxed)) return;
            try {
                task(index);
            } catch (...) {
#pragma omp critical(threebody_parallel_for)
                if (index < failed) {
                    failed = index;
                    error = std::current_exception();
                }
            }
        };
#pragma omp parallel if (count > 1)
        {
            omp_set_num_threads(1);
            if (sharing == Sharing::pinned) {  // NOLINT(bugprone-branch-clone): pragmas differ
#pragma omp for schedule(static) nowait
                for (std::size_t index = 0; index < count; ++index) attempt(index);
            } else {
#pragma omp for schedule(dynamic) nowait
                for (std::size_t index = 0; index < count; ++index) attempt(index);
            }
        }
        if (error) std::rethrow_exception(error);
        return;
    }
#endif
    for (std::size_t index = 0; index < count; ++index) task(index);
}

/// The same, with balanced sharing. The calling thread reports the finished share before each of
/// its tasks, so no thread waits for a report. If `progress` throws, no further task starts.
inline void parallel_for(std::size_t count, TaskRef task, const Progress& progress) {
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<std::size_t> finished = 0;
    parallel_for(count, [&](std::size_t index) {
        if (std::this_thread::get_id() == caller)
            report(progress, static_cast<double>(finished) / static_cast<double>(count));
        task(index);
        ++finished;
    });
    report(progress, 1);
}

/// Only for sizing tasks whose results do not depend on their size.
[[nodiscard]] inline int thread_count() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

[[nodiscard]] constexpr std::size_t block_count(std::size_t count, std::size_t block) {
    return (count + block - 1) / block;
}

/// Runs task(begin, end) on consecutive blocks of [0, count). `how` is a Sharing or a Progress.
template <class Task, class How = Sharing>
void parallel_blocks(std::size_t count, std::size_t block, Task task,
                     const How& how = Sharing::balanced) {
    parallel_for(
        block_count(count, block),
        [&](std::size_t index) { task(index * block, std::min(count, (index + 1) * block)); }, how);
}

/// Runs a task on one thread, so that its Eigen products have the same bits for any thread count.
template <class Task>
void serially(Task task) {
    parallel_for(1, [&](std::size_t) { task(); });
}

}  // namespace threebody::numerics
