// A search with a loss of your own: which potential has a limit cycle with the log-period 0.25?

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>

#include <threebody/search/finding.hpp>
#include <threebody/search/latent_loss.hpp>
#include <threebody/search/learned_codec.hpp>
#include <threebody/search/random_potentials.hpp>

int main() {
    using namespace threebody;
    constexpr double period = 0.25;

    const search::GridShape shape;
    const auto data = search::PotentialGenerator(shape).rows(3000, /*seed=*/1);
    const search::PcaCodec codec(ml::fit_pca(search::as_rows(data), 8, ml::Random(1)));

    const auto miss = [&](const Score<>& /*score*/, std::span<const double> log_poles) {
        double sum = 0;
        for (std::size_t i = 1; i < log_poles.size(); ++i)
            sum += std::pow(log_poles[i] - log_poles[i - 1] - period, 2);
        return std::sqrt(sum / static_cast<double>(log_poles.size() - 1)) / period;
    };
    const ScoreOptions<> score{.poles = shape.log_range / period};
    const ml::BatchLoss loss = search::latent_loss(codec, {.score = score, .loss = miss});

    const ml::GeneticOptions options{.populations = 20, .cooling = 0.99};
    ml::Populations state = ml::first_generation(codec.latent_size(), loss, options);
    while (state.generation < 500) ml::evolve(state, loss, options);

    const auto best = std::ranges::min_element(state.losses);
    const ml::Rows<double> winner =
        codec.decode(state.genes.row(best - state.losses.begin())).cast<double>();
    const search::PowerLawFit fit = search::judge(shape, winner, score).front().fit;
    std::cout << "U = " << -std::exp(8 * fit.displacement) << " / r^" << fit.exponent()
              << " misses the period by " << 100 * *best << "%\n";
}
