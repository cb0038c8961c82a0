// A search with a loss of your own: which potential has a limit cycle with the log-period 0.25?

#include <cmath>
#include <cstddef>
#include <iostream>
#include <span>
#include <vector>

#include <threebody/search/search.hpp>
#include <threebody/search/training.hpp>

int main() {
    using namespace threebody;
    constexpr double period = 0.25;

    const search::TrainedCodec model =
        search::train_codec(search::random_training_set(3000), {.codec = search::CodecKind::pca});

    // Their norm is the rms of the gaps' relative misses. Both stages minimise it.
    const auto misses = [&](const Score<>& /*score*/, std::span<const double> log_poles) {
        const double weight = 1 / std::sqrt(static_cast<double>(log_poles.size() - 1));
        std::vector<double> residuals;
        for (std::size_t i = 1; i < log_poles.size(); ++i)
            residuals.push_back(weight * ((log_poles[i] - log_poles[i - 1]) / period - 1));
        return residuals;
    };
    const search::SearchResult result = search::run_search(
        *model.codec, {.score = {.poles = model.codec->shape().log_range / period},
                       .objective = {.residuals = misses, .tolerance = 1e-4},
                       .genetic = {.populations = 10}});

    const search::Finding& best = result.best();
    std::cout << "U = " << -std::exp(8 * best.fit.displacement) << " / r^" << best.fit.exponent()
              << " misses the period by " << 100 * best.loss << "%\n";
    return result.converged() ? 0 : 1;
}
