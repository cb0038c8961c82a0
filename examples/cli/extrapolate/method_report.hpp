#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include <threebody/extrapolate/results.hpp>

namespace cli {

/// One method's result, in words and as JSON.
struct MethodReport {
    std::string remark;  ///< how it got its estimate, or why it has none
    std::string line;    ///< of the summary
    nlohmann::json json;
};

[[nodiscard]] MethodReport method_report(const threebody::extrapolate::Extrapolation& found,
                                         threebody::extrapolate::Method method,
                                         threebody::extrapolate::Observable observable);

/// The keys value, lower and upper; what is missing is null.
[[nodiscard]] nlohmann::json estimate_json(const threebody::extrapolate::MethodResult& result);

}  // namespace cli
