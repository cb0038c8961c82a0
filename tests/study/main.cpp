// Compares `trimers` with a second method on random potentials.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <iostream>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "comparison.hpp"

namespace {

using study::Comparison;
using study::Method;

constexpr std::string_view usage =
    "usage: study [FIRST_SEED [COUNT]] [--method automatic|faddeev|perimetric] [--all]\n"
    "Solves COUNT (300) random potentials from FIRST_SEED (1) on, by `trimers` and by correlated\n"
    "Gaussians. It prints the bad cases, or with --all every case, and exits 1 if any is bad.\n";

struct Settings {
    std::uint64_t first = 1;
    std::uint64_t count = 300;
    Method method = Method::automatic;
    bool all = false;
};

bool read(std::string_view word, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc{} && end == word.data() + word.size();
}

bool read(std::string_view word, Method& method) {
    for (const Method known : {Method::automatic, Method::faddeev, Method::perimetric}) {
        method = known;
        if (word == study::name(known)) return true;
    }
    return false;
}

std::optional<Settings> parse(std::span<char*> words) {
    Settings settings;
    int numbers = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string_view word = words[i];
        if (word == "--all") {
            settings.all = true;
        } else if (word == "--method") {
            ++i;
            if (i == words.size() || !read(words[i], settings.method)) return std::nullopt;
        } else {
            ++numbers;
            if (numbers > 2 || !read(word, numbers == 1 ? settings.first : settings.count))
                return std::nullopt;
        }
    }
    return settings.count > 0 ? std::optional(settings) : std::nullopt;
}

void print_quantiles(std::string_view title, std::vector<double> values) {
    if (values.empty()) return;
    std::ranges::sort(values);
    const auto quantile = [&](std::size_t percent) {
        return values[(values.size() - 1) * percent / 100];
    };
    std::cout << title << ": 10% " << quantile(10) << ", median " << quantile(50) << ", 90% "
              << quantile(90) << ", largest " << quantile(100) << '\n';
}

/// A failure is counted as that alone: the library does not vouch for its levels.
void print_summary(std::vector<Comparison> all) {
    const auto count = [&](auto holds) {
        return std::ranges::count_if(
            all, [&](const Comparison& c) { return c.failure.empty() && holds(c); });
    };
    std::vector<double> uncertainties;
    std::vector<double> deviations;
    std::vector<double> sharp_deviations;
    std::vector<double> seconds;
    for (const Comparison& compared : all) {
        seconds.push_back(compared.seconds);
        for (std::size_t k = 0; compared.failure.empty() && k < compared.levels.size(); ++k) {
            const auto& [energy, uncertainty, rounding] = compared.reference.levels[k];
            uncertainties.push_back(uncertainty / std::abs(energy));
            deviations.push_back(std::abs(compared.deviation(k)));
            if (uncertainty < compared.levels[k].error)
                sharp_deviations.push_back(deviations.back());
        }
    }
    std::cout
        << std::setprecision(2) << '\n'
        << all.size() << " potentials, " << deviations.size() << " levels\n"
        << "solved by faddeev: "
        << count([](const Comparison& c) { return c.method == Method::faddeev; })
        << ", by perimetric: "
        << count([](const Comparison& c) { return c.method == Method::perimetric; }) << '\n'
        << "failures: " << std::ssize(all) - count([](const Comparison&) { return true; }) << '\n'
        << "with a level missed: " << count([](const Comparison& c) { return c.misses_level(); })
        << '\n'
        << "with an extra level: " << count([](const Comparison& c) { return c.has_extra_level(); })
        << '\n'
        << "with a deviation above " << study::allowed_deviation << ": "
        << count([](const Comparison& c) { return c.worst_deviation() > study::allowed_deviation; })
        << '\n';
    print_quantiles("|difference| / (stated error + reference's)", deviations);
    std::cout << "levels whose reference is sharper than the stated error: "
              << sharp_deviations.size() << '\n';
    print_quantiles("  the same ratio for these", sharp_deviations);
    print_quantiles("relative uncertainty of the reference", uncertainties);
    print_quantiles("seconds in the library", seconds);

    constexpr std::size_t listed = 5;
    std::cout << "slowest:\n";
    std::ranges::sort(all, std::greater{}, &Comparison::seconds);
    for (const Comparison& compared : std::span(all).first(std::min(listed, all.size())))
        std::cout << "  " << std::setprecision(3) << compared.seconds << " s, "
                  << study::name(compared.method) << ", " << compared.given << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::string_view(argv[1]) == "--help") {
        std::cout << usage;
        return 0;
    }
    const std::optional<Settings> settings = parse({argv + 1, argv + argc});
    if (!settings) {
        std::cerr << usage;
        return 2;
    }
    std::vector<Comparison> all;
    for (std::uint64_t i = 0; i < settings->count; ++i) {
        const Comparison& compared = all.emplace_back(
            study::compare(study::random_case(settings->first + i), settings->method));
        if (settings->all || !compared.is_good())
            std::cout << (compared.is_good() ? "" : "BAD ") << compared << std::flush;
    }
    print_summary(all);
    return std::ranges::all_of(all, &Comparison::is_good) ? 0 : 1;
}
