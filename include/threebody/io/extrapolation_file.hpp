#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <threebody/extrapolate/recommender.hpp>
#include <threebody/extrapolate/training_family.hpp>
#include <threebody/extrapolate/tuda.hpp>
#include <threebody/io/network_file.hpp>

// The extrapolation's networks and training tables as Tensors. docs/formats.md lists the names. A
// load throws std::invalid_argument unless the file holds what it asks for. A network's file does
// not say which observable it was trained on.

namespace threebody::io {

namespace detail {

[[nodiscard]] inline std::string member_prefix(std::size_t member) {
    return numerics::text("member.", member, '.');
}

inline void store_members(Tensors& file, const std::vector<ml::Network<>>& networks) {
    for (std::size_t i = 0; i < networks.size(); ++i)
        store_parameters(file, member_prefix(i), networks[i]);
}

[[nodiscard]] inline std::vector<ml::Network<>> load_members(const Tensors& file,
                                                             const std::vector<ml::Shape>& shapes) {
    std::vector<ml::Network<>> networks;
    while (networks.empty() || file.contains(member_prefix(networks.size()) + "0.weight"))
        networks.push_back(load_network(file, member_prefix(networks.size()), shapes));
    return networks;
}

/// The index has a row (interaction, p shell, points, limit) for each table, and the points a row
/// (Nmax, hw, value).
inline void store_tables(Tensors& file, const std::vector<extrapolate::Interaction>& family,
                         extrapolate::Observable observable) {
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
    const std::string name = name_of(observable);
    file.add(name + ".index", Map(index.data(), std::ssize(index) / 4, 4));
    file.add(name + ".points", Map(points.data(), std::ssize(points) / 3, 3));
}

inline void load_tables(const Tensors& file, std::vector<extrapolate::Interaction>& family,
                        extrapolate::Observable observable) {
    const std::string name = name_of(observable);
    const ml::Rows<double> index = file.matrix<double>(name + ".index", Tensors::any, 4);
    const ml::Rows<double> rows = file.matrix<double>(name + ".points", Tensors::any, 3);
    const auto below = [&](double number, auto end) {
        file.check(number >= 0 && number < static_cast<double>(end) && number == std::floor(number),
                   "its training tables are damaged, or of a larger family");
        return static_cast<std::size_t>(number);
    };
    for (ml::Index row = 0; const auto entry : index.rowwise()) {
        extrapolate::Interaction& interaction = family[below(entry[0], family.size())];
        interaction.p_shell = entry[1] != 0;
        std::vector<extrapolate::Point> points(below(entry[2], rows.rows() - row + 1));
        for (extrapolate::Point& point : points) {
            point = {static_cast<int>(below(rows(row, 0), extrapolate::BasisTable::max_nmax + 1)),
                     rows(row, 1), rows(row, 2)};
            ++row;
        }
        (observable == extrapolate::Observable::energy ? interaction.energies : interaction.radii)
            .push_back({{points, observable}, entry[3]});
    }
}

}  // namespace detail

inline void store(Tensors& file, const extrapolate::Recommender& recommender) {
    detail::store_members(file, recommender.networks);
    file.add("widening", recommender.widening);
}

[[nodiscard]] inline extrapolate::Recommender load_recommender(const Tensors& file) {
    const double widening = file.number("widening");
    file.check(widening >= 0 && std::isfinite(widening), "its widening is out of range");
    return {detail::load_members(file, extrapolate::Recommender::shapes()), widening};
}

inline void store_tuda(Tensors& file, const std::vector<ml::Network<>>& networks) {
    detail::store_members(file, networks);
}

[[nodiscard]] inline std::vector<ml::Network<>> load_tuda(const Tensors& file) {
    return detail::load_members(file, extrapolate::tuda_shapes());
}

inline void store_family(Tensors& file, const std::vector<extrapolate::Interaction>& family) {
    detail::store_tables(file, family, extrapolate::Observable::energy);
    detail::store_tables(file, family, extrapolate::Observable::radius);
}

/// The file does not have the number of `interactions`, since the last may have no tables.
[[nodiscard]] inline std::vector<extrapolate::Interaction> load_family(const Tensors& file,
                                                                       std::size_t interactions) {
    std::vector<extrapolate::Interaction> family(interactions);
    detail::load_tables(file, family, extrapolate::Observable::energy);
    detail::load_tables(file, family, extrapolate::Observable::radius);
    return family;
}

}  // namespace threebody::io
