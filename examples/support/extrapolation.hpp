#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/extrapolate/isu_cuts.hpp>

#include "support/extrapolation_networks.hpp"
#include "support/plot.hpp"

// All the methods of extrapolation behind one call.

namespace support {

enum class Method : unsigned char { recommended, isu, tuda, exponential, infrared, crossing };

/// What a method made of a table.
struct MethodResult {
    int nmax = 0;
    std::optional<threebody::extrapolate::Estimate> estimate{};
    std::string remark{};    ///< how it got there, or why it has no estimate
    bool applicable = true;  ///< false if the table has too little data for the method
    nlohmann::json details = nlohmann::json::object();
    std::vector<Column> bins{};  ///< centre and count of an ensemble's predictions
};

struct ExtrapolationSettings {
    std::optional<std::size_t> isu_networks{};  ///< if empty, as many as take a few seconds
    std::optional<threebody::extrapolate::Selection> isu_window{};  ///< if empty, the paper's
    bool paper_cuts = false;
    std::uint64_t seed = 0;
    std::optional<int> protons{};
    std::optional<int> neutrons{};
    double least_cutoff = 1000;
    NetworkSettings networks{};
};

/// For tables of one observable. Under MPI all ranks make the same calls: they share the ISU
/// networks, and only the root gets the findings of the other methods.
class Extrapolator {
public:
    using Table = threebody::extrapolate::BasisTable;

    explicit Extrapolator(ExtrapolationSettings settings) : settings_(std::move(settings)) {}

    [[nodiscard]] MethodResult apply(Method method, const Table& table);

    /// The findings with the table cut off at each of its last `count` Nmax.
    [[nodiscard]] std::vector<MethodResult> history(Method method, const Table& table,
                                                    std::size_t count);

private:
    [[nodiscard]] MethodResult dispatch(Method method, const Table& table);
    [[nodiscard]] MethodResult recommended(const Table& table);
    [[nodiscard]] MethodResult isu(const Table& table) const;
    [[nodiscard]] MethodResult tuda(const Table& table);
    [[nodiscard]] MethodResult infrared(const Table& table) const;

    ExtrapolationSettings settings_;
    std::vector<threebody::ml::Network<>> tuda_networks_;
    std::optional<threebody::extrapolate::Recommender> recommender_;
};

/// The keys value, lower and upper; what is missing is null.
[[nodiscard]] nlohmann::json estimate_json(
    const std::optional<threebody::extrapolate::Estimate>& estimate);

/// The columns nmax, value, lower and upper of the findings that have an estimate.
[[nodiscard]] std::vector<Column> estimate_columns(const std::vector<MethodResult>& findings);

}  // namespace support
