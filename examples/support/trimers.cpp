#include "support/trimers.hpp"

#include <threebody/faddeev/three_body_force.hpp>

namespace support {

faddeev::Trimers solve_trimers(const faddeev::PairPotential& potential,
                               const faddeev::TrimerOptions& options,
                               const threebody::Progress& progress) {
    return faddeev::trimers(potential, options, progress);
}

faddeev::TunedForce solve_tuned(const faddeev::PairPotential& potential,
                                const faddeev::TrimerOptions& options, double energy,
                                std::size_t level, const threebody::Progress& progress) {
    return faddeev::tune_three_body(potential, options, energy, level, progress);
}

}  // namespace support
