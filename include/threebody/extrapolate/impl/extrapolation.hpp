#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <threebody/extrapolate/detail/convergence_features.hpp>
#include <threebody/extrapolate/extrapolation.hpp>

namespace threebody::extrapolate {

namespace detail {

inline void set_failure(MethodResult& result, Obstacle obstacle, std::string reason) {
    result.obstacle = obstacle;
    result.failure = std::move(reason);
}

/// Calls fill(result). What the method throws about the table or its convergence becomes the
/// result's failure.
template <class Result, class Fill>
void record(Result& result, const BasisTable& table, Fill fill) {
    try {
        fill(result);
    } catch (const TooLittleData& error) {
        set_failure(result, Obstacle::table, error.what());
    } catch (const NotConverged& error) {
        set_failure(result, Obstacle::none, error.what());
    }
    result.above_bound = table.observable() == Observable::energy && result.estimate &&
                         result.estimate->value > table.lowest();
}

/// For a method whose details hold its estimate.
template <class Details>
void set_details(DetailedResult<Details>& result, Details details) {
    result.estimate = details.estimate;
    result.details = std::move(details);
}

inline void apply_recommender(DetailedResult<RecommendedDetails>& result, const BasisTable& table,
                              const std::optional<Nucleus>& nucleus, TrainedNetworks& networks,
                              const Progress& progress) {
    static_cast<void>(ConvergenceFeatures(table));  // refuses a short table before any training
    const bool s_shell = nucleus && std::max(nucleus->protons, nucleus->neutrons) <= 2;
    const Shells shells = s_shell ? Shells::s : Shells::s_and_p;
    const Recommender& recommender = networks.recommender(table.observable(), shells, progress);
    result.estimate = recommender(table);
    result.details = RecommendedDetails{shells, recommender.widening};
}

inline void apply_tuda(DetailedResult<Tuda>& result, const BasisTable& table,
                       TrainedNetworks& networks, const Progress& progress) {
    static_cast<void>(tuda_sequences(table));  // refuses a short table before any training
    set_details(result, tuda(table, networks.tuda(table.observable(), progress)));
}

inline void apply_isu(DetailedResult<IsuDetails>& result, const BasisTable& table,
                      const ExtrapolationOptions& options, const ShareRows& share,
                      const Progress& progress) {
    // The time goes as networks times points, and this product takes about three core-seconds.
    constexpr std::size_t default_work = 300'000;
    constexpr std::size_t most_default_networks = 3000;
    const BasisTable part = table.select(options.isu_window);
    const std::size_t points = part.points().size();
    IsuCuts cuts = IsuCuts::of(table.observable());
    if (options.paper_cuts) cuts.settling.reset();
    const std::size_t networks =
        options.isu_networks.value_or(std::min(most_default_networks, default_work / points));
    const IsuTally tally =
        IsuEnsemble(part, {.cuts = cuts, .seed = options.seed}).tally(networks, share, progress);
    result.details = IsuDetails{points, tally};
    result.estimate = tally.estimate();
    if (!result.estimate) result.failure = "no network passes all the cuts";
}

inline void apply_infrared(DetailedResult<InfraredDetails>& result, const BasisTable& table,
                           const ExtrapolationOptions& options) {
    need(table.observable() == Observable::energy, "it applies to energies");
    if (!options.nucleus) {
        set_failure(result, Obstacle::no_nucleus, "it needs the numbers of protons and neutrons");
        return;
    }
    const Nucleus nucleus = *options.nucleus;
    InfraredDetails fits;
    record(fits.envelope, table,
           [&](auto& fit) { set_details(fit, envelope_infrared(table, nucleus)); });
    record(fits.naive, table, [&](auto& fit) {
        set_details(fit, naive_infrared(table, nucleus, options.least_cutoff));
    });
    result.details = fits;
    for (const MethodResult* fit : {&fits.envelope, &fits.naive}) {
        if (!result.estimate && !fit->above_bound) result.estimate = fit->estimate;
    }
    need(fits.envelope.converged() || fits.naive.converged(), "envelope: ", fits.envelope.failure,
         "; naive: ", fits.naive.failure);
    if (!result.estimate) result.failure = "no fit respects the variational bound";
}

}  // namespace detail

THREEBODY_HEAVY Extrapolator::Extrapolator(const ExtrapolationOptions& options,
                                           const Callbacks& callbacks)
    : options_(options), callbacks_(callbacks), networks_(options.training, callbacks) {
    numerics::require(options.least_cutoff >= 0,
                      "ExtrapolationOptions: the least cutoff must not be negative");
    // A bad nucleus is refused before any training.
    if (options.nucleus) static_cast<void>(BasisScales(*options.nucleus, 0));
}

THREEBODY_HEAVY Extrapolation Extrapolator::operator()(const BasisTable& table,
                                                       const Progress& progress) {
    const auto apply = [&](Method method, auto& result, auto fill) {
        if (options_.methods.contains(method)) {
            detail::record(result, table, fill);
        } else {
            detail::set_failure(result, Obstacle::not_chosen, "it was not chosen");
        }
    };
    Extrapolation found{.nmax = table.curves().back().nmax()};
    // ISU comes first, so that processes which share it do not wait for the training of one.
    apply(Method::isu, found.isu, [&](auto& result) {
        detail::apply_isu(result, table, options_, callbacks_.share,
                          callbacks_.progress_of(Stage::isu, progress));
    });
    apply(Method::recommended, found.recommended, [&](auto& result) {
        detail::apply_recommender(result, table, options_.nucleus, networks_, progress);
    });
    apply(Method::tuda, found.tuda,
          [&](auto& result) { detail::apply_tuda(result, table, networks_, progress); });
    apply(Method::exponential, found.exponential,
          [&](auto& result) { detail::set_details(result, exponential(table)); });
    apply(Method::infrared, found.infrared,
          [&](auto& result) { detail::apply_infrared(result, table, options_); });
    apply(Method::crossing, found.crossing,
          [&](auto& result) { detail::set_details(result, crossing_point(table)); });
    numerics::report(progress, 1);
    return found;
}

THREEBODY_HEAVY std::vector<Extrapolation> Extrapolator::by_nmax(const BasisTable& table,
                                                                 std::size_t count,
                                                                 const Progress& progress) {
    std::vector<Extrapolation> results;
    for (const Curve& curve :
         std::span(table.curves()).last(std::min(count, table.curves().size())))
        results.push_back(
            (*this)(table.select({.nmax = curve.nmax()}), numerics::unknown_stage_of(progress)));
    numerics::report(progress, 1);
    return results;
}

THREEBODY_HEAVY Extrapolation extrapolate_table(const BasisTable& table,
                                                const ExtrapolationOptions& options,
                                                const Callbacks& callbacks,
                                                const Progress& progress) {
    return Extrapolator(options, callbacks)(table, progress);
}

}  // namespace threebody::extrapolate
