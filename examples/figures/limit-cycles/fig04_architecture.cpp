// One test potential on its way through the first trained VAE.

#include "paper.hpp"

using namespace figure;

namespace {

Figure draw(const Paper& paper) {
    using namespace threebody;
    const ml::VaeEnsemble ensemble = paper.ensemble();
    const auto& [vae, scale, test_loss] = ensemble.stages.front();
    ml::Rows<> input = paper.test_potentials(1);
    ensemble.moments.standardise(input);
    input /= scale;

    ml::Pass<> encoder(vae.encoder, 1);
    encoder.input().col(0) = input.row(0).head(encoder.input().rows());
    encoder.forward(vae.encoder);
    ml::Pass<> decoder(vae.decoder, 1);
    decoder.input() = encoder.output().topRows(3);
    decoder.forward(vae.decoder);

    const auto layer = [](const ml::Pass<>& pass, std::size_t stage, std::size_t channels) {
        const std::vector<double> values = each(pass.values(stage).col(0));
        std::vector<Column> map = mesh({"position", support::numbered(values.size() / channels)},
                                       {"channel", support::numbered(channels)});
        map.push_back({"value", values});
        return map;
    };
    const auto code = encoder.output().col(0).array();
    return {{1900,
             900,
             R"(set multiplot layout 2,4
set autoscale xfix; set xtics 300; set key bottom left; set lmargin 10
picture = "set xlabel 'position'; set ylabel 'channel'; set autoscale yfix; set ytics 4; set cblabel 'activation'"
line = "set autoscale y; set ytics autofreq; set ylabel 'value'"
set title 'a) Encoder: input'; set xlabel 'step'; eval line
plot ends using 'step':'input' with lines lt 7
eval picture; set xtics 100
set title 'convolution, GELU'; plot encoder1 using 'position':'channel':'value' with image
set xtics 30
set title 'convolution, GELU'; plot encoder2 using 'position':'channel':'value' with image
set title 'dense: latent μ ± σ'; set xlabel 'latent axis'; set xtics 1; eval line; set offsets 0.5, 0.5, graph 0.1, graph 0.1
plot latent using 'axis':'mean':'sigma' with yerrorbars lt 2 ps 1.5
unset offsets; eval picture; set xtics 30
set title 'b) Decoder: dense'; plot decoder1 using 'position':'channel':'value' with image
set xtics 100
set title 'transposed conv., GELU'; plot decoder2 using 'position':'channel':'value' with image
set title 'transposed conv., GELU'; eval line; set xtics 300
plot decoder3 using 'position':'value' with points lt 1 ps 0.3
set title 'dense: output'; set xlabel 'step'
plot ends using 'step':'output' with lines lt 1 lw 3 title 'output', '' using 'step':'input' with lines lt 7 dt 2 title 'input'
unset multiplot)",
             {{"ends",
               {{"step", support::numbered(paper.shape.steps)},
                {"input", each(input.row(0))},
                {"output", each(decoder.output().col(0))}}},
              {"encoder1", layer(encoder, 1, 16)},
              {"encoder2", layer(encoder, 2, 16)},
              {"latent",
               {{"axis", support::numbered(3)},
                {"mean", each(code.head(3))},
                {"sigma", each(code.tail(3).exp().eval())}}},
              {"decoder1", layer(decoder, 1, 16)},
              {"decoder2", layer(decoder, 2, 16)},
              {"decoder3", layer(decoder, 3, 1)}}}};
}

}  // namespace

int main(int count, char** words) {
    return run_paper_figure("fig04_architecture", draw, count, words);
}
