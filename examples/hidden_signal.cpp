// Plants a signal in noise, tests for it, and shows what it does to the RG flow of the spectrum.

#include <iostream>

#include <threebody/spectral/analysis.hpp>
#include <threebody/spectral/detect.hpp>

int main() {
    using namespace threebody::spectral;
    // Above a strength of 1, eigenvalues leave the bulk of the noise.
    for (const double strength : {0.0, 0.8, 2.0}) {
        const Eigen::MatrixXd data =
            planted_data(400, 300, {.rank = 13, .strength = strength}, threebody::Random(1));
        const Detection found = detect(data);
        const FlowAnalysis flows = analyse_flow(data_spectrum(data));
        if (!flows.converged()) {
            std::cerr << flows.failure << '\n';
            return 1;
        }
        std::cout << "strength " << strength << ": " << (found.signal ? "signal" : "no signal")
                  << " (p = " << found.p_value << "), " << found.outliers << " outliers; "
                  << flows.region.size() << " of " << flows.region.cells.size()
                  << " flows end symmetric\n";
    }
}
