#include "cli/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>
#include <system_error>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <threebody/io/number.hpp>

namespace cli {

namespace {

CLI::Validator number_above(double least, const std::string& kind) {
    return {[=](std::string& text) {
                const std::optional<double> value = threebody::io::parse_number(text);
                if (!value || !std::isfinite(*value) || *value <= least) {
                    const bool comma = text.find(',') != std::string::npos;
                    return fmt::format("\"{}\" is not a {} number{}", text, kind,
                                       comma ? "; the decimal mark is a point" : "");
                }
                // CLI11 goes through long double, which would round decimal digits twice.
                text = fmt::format("{:a}", *value);
                return std::string();
            },
            ""};
}

// These take an item that its validator has checked and rewritten.
void convert(const std::string& item, std::string& value) {
    value = item;
}
void convert(const std::string& item, double& value) {
    value = std::strtod(item.c_str(), nullptr);
}
void convert(const std::string& item, std::size_t& value) {
    value = std::stoul(item);
}

template <class Value>
CLI::Option* add_list_of(CLI::App& command, const std::string& name, std::vector<Value>& list,
                         const std::string& purpose, const CLI::Validator& rule,
                         const std::string& type) {
    const auto read = [&list, name, rule](const CLI::results_t& texts) {
        list.clear();
        for (const std::string& text : texts) {
            for (std::string& item : split_list(text)) {
                const std::string fault =
                    item.empty() ? fmt::format("\"{}\" has an empty item", text) : rule(item);
                if (!fault.empty()) throw CLI::ValidationError(name, fault);
                convert(item, list.emplace_back());
            }
        }
        return true;
    };
    return command.add_option(name, CLI::callback_t(read), purpose)
        ->type_name(type + ",...")
        ->take_all();
}

}  // namespace

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
    return {[=](std::string& text) {
                std::uint64_t value = 0;
                const auto [end, error] =
                    std::from_chars(text.data(), text.data() + text.size(), value);
                if (error != std::errc() || end != text.data() + text.size() || value < least ||
                    value > most) {
                    return fmt::format("\"{}\" is not a whole number from {} to the limit of {}",
                                       text, least, most);
                }
                text = std::to_string(value);
                return std::string();
            },
            ""};
}

CLI::Validator finite_number() {
    return number_above(-std::numeric_limits<double>::infinity(), "finite");
}
CLI::Validator positive_number() {
    return number_above(0, "positive");
}

std::vector<std::string> split_list(const std::string& text) {
    std::vector<std::string> items;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(',', begin), text.size());
        items.push_back(boost::trim_copy(text.substr(begin, end - begin)));
        begin = end + 1;
    }
    return items;
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& purpose) {
    return add_list_of(command, name, list, purpose, {}, "TEXT");
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<double>& list,
                      const std::string& purpose, const CLI::Validator& number) {
    return add_list_of(command, name, list, purpose, number, "FLOAT");
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::size_t>& list,
                      const std::string& purpose, const CLI::Validator& number) {
    return add_list_of(command, name, list, purpose, number, "UINT");
}

}  // namespace cli
