#pragma once

#include <functional>
#include <vector>

#include <threebody/extrapolate/recommender.hpp>
#include <threebody/extrapolate/training_family.hpp>
#include <threebody/extrapolate/training_options.hpp>
#include <threebody/progress.hpp>

// How a program gives an extrapolation its cache, its MPI ranks and its progress bars.

namespace threebody::extrapolate {

/// Returns the value that it has stored for these options and this key. If it has none, it calls
/// `make`, and stores and returns that.
template <class Value, class... Key>
using CacheOf =
    std::function<Value(const TrainingOptions&, Key..., const std::function<Value()>& make)>;

/// What outlasts a run; io/extrapolation_file.hpp stores all three. Where a member is empty, its
/// value is computed each time. Values from another release of the library must not be reused.
struct TrainingCache {
    CacheOf<std::vector<Interaction>> family{};  ///< it depends only on `interactions`
    CacheOf<Recommender, Observable, Shells> recommender{};
    CacheOf<std::vector<ml::Network<>>, Observable> tuda{};
};

/// The long stages of an extrapolation.
enum class Stage : unsigned char { family, recommender, calibration, tuda, isu };

struct Callbacks {
    TrainingCache cache{};

    /// Shares the ISU networks among processes. Each does the other methods for itself, so ask all
    /// but one for `Method::isu` alone.
    ShareRows share = all_rows_here;

    /// Which stages will run depends on the cache, so the share of a whole call is not known. That
    /// of a stage is: it goes to the Progress that this returns, which lives as long as the stage.
    std::function<Progress(Stage)> stage_progress{};

    /// The Progress to give to a stage of a call. It refers to `whole`.
    [[nodiscard]] Progress progress_of(Stage stage, const Progress& whole) const {
        return
            [own = stage_progress ? stage_progress(stage) : Progress(), &whole](double finished) {
                numerics::report(own, finished);
                numerics::report(whole);
            };
    }
};

}  // namespace threebody::extrapolate
