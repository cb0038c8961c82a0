// A small network learns a noisy curve with its 68% band: y = sin(2x) + normal noise of 0.1.

#include <cmath>
#include <iostream>

#include <threebody/ml/perceptron.hpp>

int main() {
    using namespace threebody;
    constexpr ml::Index count = 20'000;
    constexpr double noise = 0.1;

    Random random(1);
    ml::Rows<> x(count, 1);
    ml::Rows<> y(count, 1);
    for (ml::Index i = 0; i < count; ++i) {
        x(i, 0) = static_cast<float>(random.uniform(-2, 2));
        y(i, 0) = static_cast<float>(random.normal(std::sin(2 * x(i, 0)), noise));
    }

    const ml::Network<> network =
        ml::fit(ml::perceptron({1, 32, 32, 3}), x, y, ml::QuantileLoss{{0.16F, 0.5F, 0.84F}},
                {.schedule = {.epochs = 20, .rate = 5e-3, .decay = ml::Decay::linear}}, random);

    const ml::Rows<> band = ml::run(network, ml::Rows<>::Constant(1, 1, 0.5F));
    std::cout << "y(0.5) = " << band(0, 1) << " +- " << (band(0, 2) - band(0, 0)) / 2
              << ", and should be " << std::sin(1) << " +- " << noise << '\n';
}
