#include "support/plot.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>

#include "support/process.hpp"

namespace support {

namespace {

namespace io = threebody::io;

// The colours of Okabe and Ito, and viridis.
constexpr std::string_view style = R"(set encoding utf8
set datafile separator ","
set linetype 1 lc rgb "#0072b2" lw 2 pt 7
set linetype 2 lc rgb "#d55e00" lw 2 pt 5
set linetype 3 lc rgb "#009e73" lw 2 pt 9
set linetype 4 lc rgb "#e69f00" lw 2 pt 11
set linetype 5 lc rgb "#56b4e9" lw 2 pt 13
set linetype 6 lc rgb "#cc79a7" lw 2 pt 6
set linetype 7 lc rgb "#555555" lw 2 pt 4
set linetype 8 lc rgb "#b8a900" lw 2 pt 8
set linetype cycle 8
set palette defined (0 "#440154", 1 "#414487", 2 "#2a788e", 3 "#22a884", 4 "#7ad151", 5 "#fde725")
set border lc rgb "#333333"
set tics nomirror out scale 0.6
set key noautotitle Left reverse samplen 2
)";

std::string terminal(const Plot& plot, const Path& picture) {
    std::string kind = picture.extension().string();
    std::ranges::transform(kind, kind.begin(), [](unsigned char c) { return std::tolower(c); });
    if (kind == ".png")
        return fmt::format("set terminal pngcairo size {},{} font 'sans,15'\n", plot.width,
                           plot.height);
    if (kind == ".svg")
        return fmt::format("set terminal svg size {},{} font 'sans,20' background 'white'\n",
                           plot.width, plot.height);
    threebody::numerics::require(kind == ".pdf", picture.string(),
                                 ": a plot must be named .png, .svg or .pdf");
    return fmt::format("set terminal pdfcairo size {},{} font 'sans,16'\n", plot.width / 130.0,
                       plot.height / 130.0);
}

/// What gnuplot prints when it reads this script.
std::string run_gnuplot(const std::string& script) {
    const File input = temporary_file(script);
    const File output = temporary_file();
    const File complaints = temporary_file();
    // The script is UTF-8, and in a locale that is not, gnuplot warns on every plot.
    setenv("LC_ALL", "C.UTF-8", 1);
    int status = 0;
    try {
        status = run_program({"gnuplot", "--default-settings"},
                             {input.get(), output.get(), complaints.get()});
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_such_file_or_directory) throw NoGnuplot();
        throw;
    }
    static_cast<void>(std::fputs(contents(complaints).c_str(), stderr));
    if (status != 0) throw std::runtime_error("gnuplot could not draw the plot");
    return contents(output);
}

}  // namespace

std::string literal(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (code < ' ' || code == 127) {
            result += ' ';
        } else if (std::string_view("\"'`\\@").find(c) != std::string_view::npos) {
            // gnuplot runs back-quotes and expands @ before it reads octal escapes.
            result += fmt::format("\\{:03o}", code);
        } else {
            result += c;
        }
    }
    return result + '"';
}

void check_picture_name(const Path& picture) {
    static_cast<void>(terminal({}, picture));
}

Output draw(const Plot& plot, const Path& picture) {
    std::string script = terminal(plot, picture).append(style);
    for (const auto& [name, columns] : plot.data) {
        script += fmt::format("${0} << END\n{1}END\n{0} = \"${0}\"\n", name, io::to_csv(columns));
    }
    return bytes_output(picture, run_gnuplot(script + plot.script + '\n'));
}

std::vector<Output> sources(const Plot& plot, const Path& stem) {
    std::vector<Output> files;
    const std::string base = stem.filename().string();
    std::string script =
        terminal(plot, base + ".png") + "set output " + literal(base + ".png") + '\n';
    script += style;
    for (const auto& [name, columns] : plot.data) {
        const std::string file =
            plot.data.size() == 1 ? base + ".csv" : fmt::format("{}_{}.csv", base, name);
        files.push_back(csv_output(stem.parent_path() / file, columns));
        script += fmt::format("{} = {}\n", name, literal(file));
    }
    files.push_back(bytes_output(stem.parent_path() / (base + ".gp"), script + plot.script + '\n'));
    return files;
}

}  // namespace support
