// The dimer and the two trimers of helium-4, from the LM2M2 potential of Aziz and Slaman.

#include <iostream>

#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/trimer.hpp>

int main() {
    using namespace threebody::faddeev;
    const PairPotential helium =
        model("lm2m2").potential(length_unit("angstrom"), energy_unit("mK"));
    const Trimers found = trimers(helium, {.tolerance = 1e-4});
    if (!found.converged()) {
        std::cerr << found.failure << '\n';
        return 1;
    }

    const auto print = [](const char* name, const Level& level) {
        std::cout << name << ": " << level.energy << " +- " << level.error << " mK, rms radius "
                  << level.rms_radius << " angstrom\n";
    };
    if (found.dimer) print("Dimer", *found.dimer);
    for (const Level& level : found.levels) print("Trimer", level);
}
