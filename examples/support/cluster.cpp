#include "support/cluster.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <thread>

#ifdef THREEBODY_WITH_MPI
#include <mpi.h>
#endif

#include "support/failure.hpp"
#include "support/messages.hpp"
#include "support/progress.hpp"
#include "support/stop.hpp"

namespace support::cluster {

namespace {

struct Place {
    int rank = 0;
    int size = 1;
    bool joined = false;
    bool failed = false;  ///< all ranks know of an error, and are on their way out
};

Place& place() {
    static Place here;
    return here;
}

std::optional<OnStop>& lingering() {
    static std::optional<OnStop> action;
    return action;
}

std::string with_rank(const std::string& message, int rank) {
    return rank == 0 ? message : "rank " + std::to_string(rank) + ": " + message;
}

#ifdef THREEBODY_WITH_MPI

constexpr bool has_mpi = true;

void start() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place().rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place().size);
}

void finish() {
    MPI_Finalize();
}

void broadcast(void* data, std::size_t bytes, int source) {
    constexpr std::size_t piece = 1U << 30U;  // MPI counts in int
    for (std::size_t done = 0; place().size > 1 && done < bytes; done += piece) {
        MPI_Bcast(static_cast<char*>(data) + done, static_cast<int>(std::min(piece, bytes - done)),
                  MPI_BYTE, source, MPI_COMM_WORLD);
    }
}

/// Waits for all ranks, and returns the lowest that has failed, or else their number.
int first_failed(const std::optional<Failure>& failure) {
    constexpr double patience_seconds = 2;     // of a rank that has failed
    constexpr double spinning_seconds = 0.05;  // a longer wait leaves the core to those that work
    int first = failure ? place().rank : size();
    MPI_Request request{};
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    const Stopwatch waiting;
    while (true) {
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done != 0) return first;
        if (failure && waiting.seconds() > patience_seconds) {
            print_error(with_rank(failure->message, place().rank));
            MPI_Abort(MPI_COMM_WORLD, failure->status);
        }
        if (waiting.seconds() > spinning_seconds)
            std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
}

#else

constexpr bool has_mpi = false;

void start() {}
void finish() {}
void broadcast(void* /*data*/, std::size_t /*bytes*/, int /*source*/) {}
int first_failed(const std::optional<Failure>& /*failure*/) {
    return size();
}

#endif

void broadcast(std::string& text, int source) {
    std::uint64_t length = text.size();
    broadcast(&length, sizeof length, source);
    text.resize(length);
    broadcast(text.data(), text.size(), source);
}

}  // namespace

bool is_available() {
    return has_mpi;
}

void join() {
    start();
    place().joined = true;
    // Open MPI kills all ranks as soon as one has died, so the others leave the root time to save.
    constexpr std::chrono::milliseconds head_start(500);
    if (!is_root()) lingering().emplace([=] { std::this_thread::sleep_for(head_start); });
}

void leave() {
    lingering().reset();
    if (place().joined) finish();
    place() = {};
}

int size() {
    return place().size;
}
bool is_root() {
    return place().rank == 0;
}

// Every exchange begins with `first_failed`. So a rank that throws between two of them, and comes
// to that call in an outer `together`, meets the others in their next inner one.
void together(const std::function<void()>& work) {
    std::optional<Failure> failure;
    try {
        work();
    } catch (const std::exception& error) {
        if (size() == 1 || place().failed) throw;
        stop_if_told();
        failure = failure_of(error);
    }
    if (size() == 1) return;
    const int rank = first_failed(failure);
    if (rank == size()) return;
    Failure first = failure.value_or(Failure{});
    broadcast(&first.status, sizeof first.status, rank);
    broadcast(first.message, rank);
    place().failed = true;
    if (first.status == Failure::bad_input)
        throw std::invalid_argument(with_rank(first.message, rank));
    throw std::runtime_error(with_rank(first.message, rank));
}

void on_root(const std::function<void()>& work) {
    together([&] {
        if (is_root()) work();
    });
}

std::string from_root(const std::function<std::string()>& work) {
    std::string result;
    on_root([&] { result = work(); });
    broadcast(result, 0);
    return result;
}

std::vector<double> share_rows(std::size_t count, std::size_t width,
                               const std::function<void(std::size_t, std::size_t, double*)>& work) {
    std::vector<double> rows(count * width);
    const auto first = [&](int rank) {
        return count * static_cast<std::size_t>(rank) / static_cast<std::size_t>(size());
    };
    const std::size_t begin = first(place().rank);
    const std::size_t end = first(place().rank + 1);
    together([&] {
        if (begin < end) work(begin, end, rows.data() + begin * width);
    });
    for (int rank = 0; rank < size(); ++rank) {
        broadcast(rows.data() + first(rank) * width,
                  (first(rank + 1) - first(rank)) * width * sizeof(double), rank);
    }
    return rows;
}

}  // namespace support::cluster
