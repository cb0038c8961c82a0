#include "support/extrapolation_networks.hpp"

#include <algorithm>
#include <iterator>
#include <string>

#include <threebody/extrapolate/tuda.hpp>
#include <threebody/io/network_file.hpp>

#include "support/cache.hpp"
#include "support/interactions.hpp"
#include "support/progress.hpp"

namespace support {

using namespace threebody;
using namespace threebody::extrapolate;

namespace {

template <class Make>
io::Tensors kept_file(const std::string& kind, const nlohmann::json& key, Make make) {
    return CacheEntry(kind, key).load_or_make([&] {
        io::Tensors file;
        make(file);
        return file;
    });
}

/// Joins the results of make(first, count), with a progress bar.
template <class Make>
auto in_rounds(const std::string& label, std::size_t count, Make make) {
    const std::size_t round = 12 * static_cast<std::size_t>(threebody::numerics::thread_count());
    decltype(make(0, 0)) all;
    ProgressBar bar(label);
    while (all.size() < count) {
        bar.update(static_cast<double>(all.size()) / static_cast<double>(count));
        std::ranges::move(make(all.size(), std::min(round, count - all.size())),
                          std::back_inserter(all));
    }
    return all;
}

std::string name_of(Observable observable) {
    return observable == Observable::energy ? "energy" : "radius";
}

/// An index with a row (interaction, p shell, points, limit) for each table, and all their points.
void store_tables(io::Tensors& file, const std::vector<Interaction>& family,
                  Observable observable) {
    std::vector<double> index;
    std::vector<double> points;
    for (std::size_t i = 0; i < family.size(); ++i) {
        for (const auto& [table, limit] : family[i].tables(observable)) {
            index.insert(index.end(), {static_cast<double>(i), family[i].p_shell ? 1.0 : 0.0,
                                       static_cast<double>(table.points().size()), limit});
            for (const auto& [nmax, hw, value] : table.points())
                points.insert(points.end(), {static_cast<double>(nmax), hw, value});
        }
    }
    using Map = Eigen::Map<const ml::Rows<double>>;
    file.add(name_of(observable) + ".index", Map(index.data(), std::ssize(index) / 4, 4));
    file.add(name_of(observable) + ".points", Map(points.data(), std::ssize(points) / 3, 3));
}

struct Split {
    std::vector<SolvedTable> training;
    std::vector<SolvedTable> calibration;
};

Split our_tables(Observable observable, bool s_shell, std::size_t count) {
    const io::Tensors file =
        kept_file("tables", {{"interactions", count}}, [&](io::Tensors& fresh) {
            const auto family = in_rounds("Computing the training tables", count, interactions);
            for (const Observable kind : {Observable::energy, Observable::radius})
                store_tables(fresh, family, kind);
        });
    const ml::Rows<double> index =
        file.matrix<double>(name_of(observable) + ".index", io::Tensors::any, 4);
    const ml::Rows<double> rows = file.matrix<double>(
        name_of(observable) + ".points", static_cast<ml::Index>(index.col(2).sum()), 3);
    Split split;
    for (ml::Index row = 0; const auto entry : index.rowwise()) {
        std::vector<Point> points(static_cast<std::size_t>(entry[2]));
        for (Point& point : points) {
            point = {static_cast<int>(rows(row, 0)), rows(row, 1), rows(row, 2)};
            ++row;
        }
        if (s_shell && entry[1] != 0) continue;
        (static_cast<int>(entry[0]) % 6 == 0 ? split.calibration : split.training)
            .push_back({{points, observable}, entry[3]});
    }
    return split;
}

std::string prefix(std::size_t member) {
    return "member." + std::to_string(member) + '.';
}

void store_networks(io::Tensors& file, const std::vector<ml::Network<>>& networks) {
    for (std::size_t i = 0; i < networks.size(); ++i)
        io::store_parameters(file, prefix(i), networks[i]);
}

std::vector<ml::Network<>> load_networks(const io::Tensors& file,
                                         const std::vector<ml::Shape>& shapes) {
    std::vector<ml::Network<>> networks;
    while (file.contains(prefix(networks.size()) + "0.weight"))
        networks.push_back(io::load_network(file, prefix(networks.size()), shapes));
    return networks;
}

}  // namespace

nlohmann::json NetworkSettings::json() const {
    nlohmann::json json{{"interactions", interactions},
                        {"tuda_networks", tuda_networks},
                        {"draws", draws},
                        {"seed", seed}};
    for (const auto& [table, limit] : own_tables) {
        nlohmann::json points;
        for (const auto& [nmax, hw, value] : table.points()) points.push_back({nmax, hw, value});
        json["own_tables"].push_back({{"limit", limit},
                                      {"points", points.size()},
                                      {"checksum", io::checksum({points.dump()})}});
    }
    return json;
}

std::vector<ml::Network<>> kept_tuda(Observable observable, const NetworkSettings& settings) {
    const auto train = [&](io::Tensors& file) {
        const ml::Rows<> examples =
            tuda_examples(settings.own_tables.empty()
                              ? our_tables(observable, false, settings.interactions).training
                              : settings.own_tables);
        const TudaOptions options{.draws = static_cast<ml::Index>(settings.draws),
                                  .seed = settings.seed};
        store_networks(file, in_rounds("Training the TUDa networks", settings.tuda_networks,
                                       [&](std::size_t first, std::size_t count) {
                                           return train_tuda(examples, first, count, options);
                                       }));
    };
    return load_networks(kept_file("tuda-" + name_of(observable), settings.json(), train),
                         tuda_shapes());
}

Recommender kept_recommender(Observable observable, bool s_shell, const NetworkSettings& settings) {
    const auto train = [&](io::Tensors& file) {
        const Split tables = our_tables(observable, s_shell, settings.interactions);
        ProgressBar bar("Training the recommender");
        bar.update(0);
        Recommender recommender = train_recommender(
            tables.training,
            {.draws = static_cast<ml::Index>(5 * settings.draws), .seed = settings.seed});
        recommender.calibrate(tables.calibration);
        store_networks(file, recommender.networks);
        file.add("widening", recommender.widening);
    };
    const nlohmann::json key{{"interactions", settings.interactions},
                             {"draws", settings.draws},
                             {"seed", settings.seed},
                             {"s_shell", s_shell}};
    const io::Tensors file = kept_file("recommender-" + name_of(observable), key, train);
    return {load_networks(file, Recommender::shapes()), file.number("widening")};
}

}  // namespace support
