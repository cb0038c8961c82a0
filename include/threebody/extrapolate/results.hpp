#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include <threebody/extrapolate/crossing.hpp>
#include <threebody/extrapolate/exponential.hpp>
#include <threebody/extrapolate/infrared.hpp>
#include <threebody/extrapolate/isu_cuts.hpp>
#include <threebody/extrapolate/training_family.hpp>
#include <threebody/extrapolate/tuda.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::extrapolate {

enum class Method : unsigned char { recommended, isu, tuda, exponential, infrared, crossing };

inline constexpr std::array all_methods{Method::recommended, Method::isu,      Method::tuda,
                                        Method::exponential, Method::infrared, Method::crossing};

[[nodiscard]] constexpr const char* name_of(Method method) {
    constexpr std::array names{"recommended", "isu", "tuda", "exponential", "infrared", "crossing"};
    return names.at(static_cast<std::size_t>(method));
}

/// Why a method could not be applied.
enum class Obstacle : unsigned char {
    none,
    not_chosen,  ///< it is not among the `methods` of the options
    table,       ///< the table has too little data, or the other observable
    no_nucleus,  ///< it needs the `nucleus` of the options
};

/// What a method made of a table. It has an estimate exactly if it has converged; otherwise
/// `failure` says why not. A method may be applied and still fail, as when no ISU network passes
/// the cuts.
struct MethodResult : Outcome {
    std::optional<Estimate> estimate{};
    Obstacle obstacle = Obstacle::none;
    bool above_bound = false;  ///< whether the estimate is an energy above the variational bound
};

/// The same, with how the method got there, as far as it did.
template <class Details>
struct DetailedResult : MethodResult {
    std::optional<Details> details{};
};

struct RecommendedDetails {
    Shells shells;
    double widening;  ///< of the interval, by the calibration
};

struct IsuDetails {
    std::size_t points;  ///< inside its window
    IsuTally tally;
};

/// The infrared estimate is that of the first of these which respects the variational bound.
struct InfraredDetails {
    DetailedResult<Infrared> envelope;
    DetailedResult<Infrared> naive;
};

/// The results of all methods for one table.
struct Extrapolation {
    int nmax = 0;  ///< the largest of the table
    DetailedResult<RecommendedDetails> recommended{};
    DetailedResult<IsuDetails> isu{};
    DetailedResult<Tuda> tuda{};
    DetailedResult<Exponential> exponential{};
    DetailedResult<InfraredDetails> infrared{};
    DetailedResult<CrossingPoint> crossing{};

    /// Calls visitor(result) with the DetailedResult of a method, and returns what that does.
    template <class Visitor>
    // NOLINTNEXTLINE(modernize-use-nodiscard): a visitor may return nothing
    decltype(auto) visit(Method method, Visitor visitor) const {
        switch (method) {
            case Method::isu:
                return visitor(isu);
            case Method::tuda:
                return visitor(tuda);
            case Method::exponential:
                return visitor(exponential);
            case Method::infrared:
                return visitor(infrared);
            case Method::crossing:
                return visitor(crossing);
            default:
                return visitor(recommended);
        }
    }

    [[nodiscard]] const MethodResult& operator[](Method method) const {
        return *visit(method, [](const MethodResult& result) { return &result; });
    }
};

}  // namespace threebody::extrapolate
