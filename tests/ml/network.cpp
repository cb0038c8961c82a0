#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <threebody/ml/adam.hpp>
#include <threebody/ml/perceptron.hpp>
#include <threebody/ml/vae.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::ml;
namespace lanes = threebody::numerics;

namespace {

template <class Real>
Rows<Real> normal_rows(Index rows, Index columns, Random random) {
    return standard_normal(rows, columns, random).cast<Real>();
}

/// A rule for `Pass::backward` that writes the gradient into a network of the same shape.
auto record_in(Network<double>& gradient) {
    return [&gradient](std::size_t layer) {
        return [target = gradient[layer].parameters().data()](Index offset, const auto& value) {
            lanes::store(target + offset, value);
        };
    };
}

double plain_gelu(double x) {
    return x * std::erfc(-x / std::numbers::sqrt2) / 2;
}

/// Checks up to about `samples` derivatives of each weight matrix and bias against central
/// differences.
template <class Loss>
void check_gradient(Network<double>& network, const Network<double>& gradient, Index samples,
                    Loss loss) {
    const auto check = [&](auto parameters, const auto& slopes) {
        const Index stride = (parameters.size() / samples) | 1;
        double worst = 0;
        for (Index k = 0; k < parameters.size(); k += stride) {
            const Index i = k / parameters.cols();
            const Index j = k % parameters.cols();
            constexpr double h = 1e-6;
            const double value = parameters(i, j);
            parameters(i, j) = value + h;
            const double above = loss();
            parameters(i, j) = value - h;
            const double below = loss();
            parameters(i, j) = value;
            worst = std::max(worst, std::abs(slopes(i, j) - (above - below) / (2 * h)));
        }
        // The differences carry a rounding error of about 1e-16 / h.
        CHECK(worst < 3e-9);
        CHECK(slopes.cwiseAbs().maxCoeff() > 1e-5);
    };
    for (std::size_t layer = 0; layer < network.size(); ++layer) {
        INFO("layer " << layer);
        check(network[layer].weights(), gradient[layer].weights());
        check(network[layer].biases(), gradient[layer].biases());
    }
}

}  // namespace

TEST_CASE("GELU and its slope are the exact ones") {
    std::vector<float> values(203);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = (static_cast<float>(i) - 101) * (i % 50 == 0 ? 10 : 0.06F);
    const std::vector<float> inputs = values;
    std::vector<float> slopes(values.size());
    gelu(values.data(), slopes.data(), values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double x = inputs[i];
        CHECK(std::abs(values[i] - plain_gelu(x)) <= 4e-7 * std::abs(x));
        CHECK(std::abs(slopes[i] - (plain_gelu(x + 1e-5) - plain_gelu(x - 1e-5)) / 2e-5) < 5e-7);
    }
}

TEST_CASE("the layers are the convolutions of their definition") {
    constexpr Index length = 5;
    Network<double> network =
        make_network<double>({convolution(2, 4, 3, length, Activation::gelu),
                              transposed_convolution(4, 2, 3, length, Activation::none)});
    Random random(1);
    randomise(network, random, 2);
    const Rows<double> input = normal_rows<double>(1, length * 3 * 2, random);
    const Rows<double> output = run(network, input);
    for (Index position = 0; position < 3 * length; ++position) {
        for (Index channel = 0; channel < 2; ++channel) {
            double expected = network[1].biases()[channel];
            for (Index hidden = 0; hidden < 4; ++hidden) {
                const double sum =
                    network[0].weights().row(hidden).dot(input.row(0).segment(position / 3 * 6, 6));
                expected += network[1].weights()(position % 3 * 2 + channel, hidden) *
                            plain_gelu(sum + network[0].biases()[hidden]);
            }
            CHECK(std::abs(output(0, 2 * position + channel) - expected) < 1e-15);
        }
    }
    CHECK_REFUSES("does not fit", make_network({dense(3, 4), dense(5, 1)}));
}

TEST_CASE("the VAE has the paper's size") {
    const auto vae = Vae<>::blank({});
    Index parameters = 0;
    for (const Network<>* network : {&vae.encoder, &vae.decoder}) {
        for (const Layer<float>& layer : *network)
            parameters += layer.weights().size() + layer.biases().size();
    }
    CHECK(parameters == 64 + 784 + 10'662 + 7'104 + 784 + 49 + 1'000'000);
}

TEST_CASE("every gradient of the VAE's loss matches finite differences") {
    struct Case {
        Architecture architecture;
        Distance distance;
        Index checked;
    };
    // The small ones check every parameter; the large one takes the paths that use threads.
    for (const Case& c :
         {Case{{20, 2, 3}, Distance::l1, 1000}, Case{{38, 3, 2}, Distance::rms, 2000},
          Case{{200, 3, 16}, Distance::rms, 12}}) {
        Random random(5);
        auto vae = Vae<double>::blank(c.architecture);
        auto gradient = vae;
        auto unused = vae;
        randomise(vae.encoder, random, 3);
        randomise(vae.decoder, random, 4);
        const Rows<double> data = normal_rows<double>(9, c.architecture.features, random);
        const std::vector<Index> rows{7, 0, 3, 3, 8};
        VaeLoss<double> loss(vae, {.beta = 0.3, .distance = c.distance});
        const auto evaluate = [&](Vae<double>& into) {
            Random noise(9);
            return loss(vae, data, rows, noise, record_in(into.encoder), record_in(into.decoder));
        };
        evaluate(gradient);
        check_gradient(vae.encoder, gradient.encoder, c.checked, [&] { return evaluate(unused); });
        check_gradient(vae.decoder, gradient.decoder, c.checked, [&] { return evaluate(unused); });
    }
}

TEST_CASE("the loss is Eqs. (56) to (58)") {
    // With all weights at zero, the output is 0 and the encoder gives its last biases.
    auto vae = Vae<double>::blank({18, 1, 2});
    auto gradient = vae;
    vae.encoder.back().biases() << 0.5, -1;
    const Rows<double> data = normal_rows<double>(2, 18, Random(1));
    Random noise(1);
    VaeLoss<double> loss(vae, {.beta = 0.1, .distance = Distance::l1});
    const double value = loss(vae, data, std::vector<Index>{0, 1}, noise,
                              record_in(gradient.encoder), record_in(gradient.decoder));
    CHECK(test::error(value, data.cwiseAbs().mean() - 0.05 * (1 - 2 - 0.25 - std::exp(-2))) <
          1e-15);
}

TEST_CASE("Adam follows Kingma and Ba's algorithm") {
    Network<double> network = make_network<double>({dense(1, 1)});
    Adam<double> adam(network, {.weight_decay = 0.01});
    double weight = network[0].weights()(0, 0) = 0.7;
    double m = 0;
    double v = 0;
    for (int t = 1; t <= 50; ++t) {
        const double slope = std::sin(t) * 1e-3;
        adam.step(0.02)(0)(0, lanes::Lanes<double>(slope));
        const double g = slope + 0.01 * weight;
        m = 0.9 * m + 0.1 * g;
        v = 0.999 * v + 0.001 * g * g;
        weight -=
            0.02 * (m / (1 - std::pow(0.9, t))) / (std::sqrt(v / (1 - std::pow(0.999, t))) + 1e-8);
        REQUIRE(std::abs(network[0].weights()(0, 0) - weight) < 1e-13);
    }
}

TEST_CASE("the printed schedule halves the rate each epoch") {
    const Schedule schedule = VaeOptions::printed().schedule;
    CHECK(schedule.rate_at(0.99) == 1e-3);
    CHECK(schedule.rate_at(3.5) == 1e-3 / 8);
    CHECK(VaeOptions().schedule.rate_at(5) == 5e-4);
}

TEST_CASE("a sample's output does not depend on its batch or on the threads") {
    Random random(2);
    Network<> network = make_network(Architecture{.features = 190}.decoder(190));
    randomise(network, random, 4);
    const Rows<> inputs = normal_rows<float>(77, 3, random);
    const Rows<> all = test::on_threads(3, [&] { return run(network, inputs); });
    for (const Index row : {0, 31, 40, 76}) {
        CHECK(test::on_threads(1, [&] { return run(network, inputs.middleRows(row, 1)); }) ==
              all.row(row));
    }
}

TEST_CASE("fit finds the mean, the median or the quantiles, as its loss asks") {
    // Two targets x + e and -x + e, where e is exponential with the mean 1 and the median ln 2.
    Random random(4);
    const Rows<> x = normal_rows<float>(20'000, 1, random.stream(0));
    Rows<> y(x.rows(), 2);
    y << x, -x;
    for (float& value : y.reshaped()) value -= static_cast<float>(std::log1p(-random.uniform()));
    const FitOptions options{.schedule = {.epochs = 3, .rate = 2e-2, .decay = Decay::linear}};
    const auto check = [&](const auto& loss, Index targets, double first, double second) {
        const Network<> line =
            fit(perceptron({1, 2}), x, y.leftCols(targets), loss, options, random);
        const Rows<> at_one = run(line, Rows<>::Ones(1, 1));
        // Four standard errors of the least certain, the upper quartile.
        CHECK(std::abs(at_one(0, 0) - first) < 0.07);
        CHECK(std::abs(at_one(0, 1) - second) < 0.07);
    };
    check(SquareLoss(), 2, 2, 0);
    check(AbsoluteLoss(), 2, 1 + std::numbers::ln2, std::numbers::ln2 - 1);
    check(QuantileLoss{{0.25F, 0.75F}}, 1, 1 - std::log(0.75), 1 - std::log(0.25));
    CHECK_REFUSES("1 inputs and 3 targets",
                  fit(perceptron({1, 3}), x, y, SquareLoss(), {}, random));
    CHECK_REFUSES("level", fit(perceptron({1, 3}), x, x, QuantileLoss{{0.5F}}, {}, random));
}
