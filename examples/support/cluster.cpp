#include "support/cluster.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#ifdef THREEBODY_WITH_MPI
#include <mpi.h>
#endif

namespace support::cluster {

namespace {

struct Place {
    int rank = 0;
    int size = 1;
};

Place& place() {
    static Place here;
    return here;
}

/// Starting MPI takes a third of a second, so a lone process does without.
bool was_launched() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

#ifdef THREEBODY_WITH_MPI

void start() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place().rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place().size);
}

void stop() {
    MPI_Finalize();
}

void broadcast(void* data, std::size_t bytes, int source) {
    constexpr std::size_t piece = 1U << 30U;  // MPI counts in int
    for (std::size_t done = 0; place().size > 1 && done < bytes; done += piece) {
        MPI_Bcast(static_cast<char*>(data) + done, static_cast<int>(std::min(piece, bytes - done)),
                  MPI_BYTE, source, MPI_COMM_WORLD);
    }
}

int least_over_ranks(int value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return value;
}

#else

// Each process then does the whole job, and all write the same results.
void start() {}
void stop() {}
void broadcast(void* /*data*/, std::size_t /*bytes*/, int /*source*/) {}
int least_over_ranks(int value) {
    return value;
}

#endif

void broadcast(std::string& text, int source) {
    std::uint64_t length = text.size();
    broadcast(&length, sizeof length, source);
    text.resize(length);
    broadcast(text.data(), text.size(), source);
}

/// Runs the work, and throws the error of the lowest rank that had one on all of them.
void together(const std::function<void()>& work) {
    if (size() == 1) {
        work();
        return;
    }
    std::string error;  // its first letter tells bad input from other failures
    try {
        work();
    } catch (const std::invalid_argument& thrown) {
        error = std::string("i") + thrown.what();
    } catch (const std::exception& thrown) {
        error = std::string("f") + thrown.what();
    }
    const int failed = least_over_ranks(error.empty() ? size() : place().rank);
    if (failed == size()) return;
    broadcast(error, failed);
    if (error.front() == 'i') throw std::invalid_argument(error.substr(1));
    throw std::runtime_error(error.substr(1));
}

}  // namespace

Membership::Membership() {
    if (was_launched()) start();
}

Membership::~Membership() {
    if (was_launched()) stop();
}

int size() {
    return place().size;
}
bool is_root() {
    return place().rank == 0;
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
