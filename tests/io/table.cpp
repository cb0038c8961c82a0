#include <string>
#include <vector>

#include <threebody/io/csv.hpp>
#include <threebody/io/radial_table.hpp>

#include "question.hpp"
#include "support/check.hpp"

using namespace threebody::io;
using Values = std::vector<double>;

namespace {

RadialTable read(const std::string& text, const RadialOptions& options = {},
                 const Dialect& dialect = {}) {
    return radial_table(Table(text, "t.dat", dialect), options);
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
    const std::vector<std::string> forms{
        "0.5 -1250.5\n1 20\n2.25 0\n",
        "0.5 -1250.5\r\n1 20\r\n2.25 0",
        "0.5 -1250.5\r1 20\r2.25 0\r",
        "\ufeffr,U\r\n0.5,-1250.5\r\n1,20\r\n2.25,0\r\n",
        "\ufeff0.5, -1250.5\n1, 20\n2.25, 0\n",
        "sep=;\nr;U\n0,5;-1250,5\n1;20\n2,25;0\n;\n;\n",
        "r\tU\n0,5\t-1250,5\n1\t20\n2,25\t0\n",
        "0,5 -1250,5\n1 20\n2,25 0\n",
        "\"r\",\"U\"\n\"0,5\",\"-1250,5\"\n\"1\",\"20\"\n\"2,25\",\"0\"\n",
        "0.5\t\t-1250.5\n1\t20\n2.25\t\t\t0\n",
        "  5.0D-01 -1.2505d+03\n  +1.0D0 .2E2\n  2.25 0.1000-400\n",
        "0.5 \u22121250.5\n1\u00a0 20\n2.25 0.\n",
        "# comment\n% another\n@ legend \"x\"\n\n0.5 -1250.5\n1 20\n2.25 0\n",
        "0.5 -1250.5 # core\n\n# between\n1 20\n2.25 0\n# end",
        "Potential of run 7, 2 January\n\n  r (fm)  V (MeV)\n0.5 -1250.5\n1 20\n2.25 0\n",
        "Run 7\nr U\n0.5 -1250.5\n1 20\n2.25 0\n",
        "0.5 -1250.5 the soft core\n1 20\n2.25 0\n",
        "3 body potential\n0.5 -1250.5\n1 20\n2.25 0\n",
        "My potential,,\n,,\nr,U,\nfm,MeV,\n0.5,-1250.5,\n,,\n1,20,\n2.25,0,\n",
        "r,U\n-,MeV\n0.5,\"-1,250.5\"\n1,20\n2.25,0\n",
        "0,5;-1.250,5\n1;20\n2,25;0\n",
        "n = 1 and alpha = 0.7\n0.5 -1250.5\n1 20\n2.25 0\n",
        "2.25 0\n0.5 -1250.5\n1 20\n",
        "u,R\n-1250.5,0.5\n20,1\n0,2.25\n",
        "# U r\n-1250.5 0.5\n20 1\n0 2.25\n",
        ",r,U\n0,0.5,-1250.5\n1,1,20\n2,2.25,0\n",
        "\"\",\"r\",\"U\"\n\"1\",0.5,-1250.5\n\"2\",1,20\n\"3\",2.25,0\n",
        "\"r\" \"U\"\n\"1\" 0.5 -1250.5\n\"2\" 1 20\n\"3\" 2.25 0\n",
        "note,r,error,U\n\"core, \"\"soft\"\"\",0.5,,-1250.5\n,1,0.1,20\ntail,2.25,n/a,0\n",
        ",0.5,-1250.5\n,1,20\n,2.25,0\n",
        "r,U,note\n0.5,-1250.5,core\n1,20\n2.25,0\n",
        "5.*^-1\t-1.2505*^3\n1\t2*^1\n2.25\t0.\n",
        "| r | V |\n|---|---|\n| 0.5 | -1250.5 |\n| 1 | 20 |\n| 2.25 | 0 |\n",
        "```csv\nr,V\n0.5,-1250.5\n1,20\n2.25,0\n```\n",
        "0.5 -1250.5 #checked\n#0.7 3\n1 20 ! 21 before\n2.25 0 % 5\n",
        "r,V # in fm, MeV\n0.5,-1250.5 # core, 2 runs\n#0.7,3\n1,20\n2.25,0\n",
        "\"r\n(fm)\",\"V\r\n(MeV)\",note\n0.5,-1250.5,\"one\n7,8,two\"\n1,20,\n2.25,0,\n",
        "A 5\" disc\n# \"r\n0.5 -1250.5\n1 20 \"\n2.25 0\n",
        // Names
        "r,V,u\n0.5,-1250.5,7\n1,20,8\n2.25,0,6\n",
        "u,V (MeV),R\n7,-1250.5,0.5\n8,20,1\n6,0,2.25\n",
        "r,u,Energy\n0.5,7,-1250.5\n1,8,20\n2.25,6,0\n",
        "r_fm,V_err,V_MeV\n0.5,7,-1250.5\n1,8,20\n2.25,6,0\n",
        "r,V_long,V\n0.5,7,-1250.5\n1,8,20\n2.25,6,0\n",
        "# r u V\n0.5,7,-1250.5\n1,8,20\n2.25,6,0\n",
        "# r, u, V\n0.5 7 -1250.5\n1 8 20\n2.25 6 0\n",
        "r [1e-10 m] psi V (kJ / mol)\n0.5 7 -1250.5\n1 8 20\n2.25 6 0\n",
        "r\t\tu\tV\n0.5\t7\t-1250.5\n1\t8\t20\n2.25\t6\t0\n",
        "Potential curve\nr V\n0.5 -1250.5\n1 20\n2.25 0\n",
        "# Potential energy\n0.5 -1250.5\n1 20\n2.25 0\n",
        "interatomic distance\n0.5 -1250.5\n1 20\n2.25 0\n",
        "2024-01-05\n0.5 -1250.5\n1 20\n2.25 0\n",
        "r,Force,Potential energy (eV)\n0.5,7,-1250.5\n1,8,20\n2.25,6,0\n",
        "potential,x\n-1250.5,0.5\n20,1\n0,2.25\n",
        "V_morse r_ab\n-1250.5 0.5\n20 1\n0 2.25\n",
        "R/A,V(fit),V(r) in cm-1\n0.5,7,\u20131250.5\n1,8,20\n2.25,6,0\n",
        "eV R\n-1250.5 0.5\n20 1\n0 2.25\n",
        // pandas and R
        "0,1\n0.5,-1250.5\n1.0,20.0\n2.25,0.0\n",
        ",0,1\n0,0.5,-1250.5\n1,1.0,20.0\n2,2.25,0.0\n",
        "r,0\n0.5,-1250.5\n1.0,20.0\n2.25,0.0\n",
        "      r  V\n0  0.5 -1250.5\n1 1 20\n2 2.25 0\n",
        "      0  1\n0  0.5 -1250.5\n1 1 20\n2 2.25 0\n",
        "\"V1\" \"V2\"\n\"7\" 0.5 -1250.5\n\"3\" 1 20\n\"4\" 2.25 0\n",
        // Fortran and LAMMPS
        "3\n0.5 -1250.5\n1 20\n2.25 0\n",

        "curve\n  3  ! points\n0.5 -1250.5\n1 20\n2.25 0\n END\n",
        "r V\nNPTS= 3\n0.5 -1250.5\n1 20\n2.25 0\n/\n",
        "3,,\n0.5,-1250.5,\n1,20,\n2.25,0,\n",
        "1 0.5 -1250.5\n2 1 20\n3 2.25 0\n",
        "# i r energy force\nPAIR\nN 3 R 0.5 2.25\n\n1 0.5 -1250.5 4\n2 1 20 5\n3 2.25 0 3\n",
    };
    for (const std::string& form : forms) {
        INFO(form);
        const RadialTable table = read(form);
        CHECK(table.radii == Values{0.5, 1, 2.25});
        CHECK(table.values == Values{-1250.5, 20, 0});
    }
}

TEST_CASE("columns are chosen by name or number") {
    const std::string text = "a b C\n1 2 3\n4 5 6\n";
    CHECK(read(text, {{"c", "1"}}).values == Values{1, 4});
    CHECK(read(text, {{"2", "C"}}).radii == Values{2, 5});
    CHECK_REFUSES("3 columns of numbers", read(text));
    CHECK_REFUSES("no column \"d\"", read(text, {{"a", "d"}}));
    CHECK_REFUSES("no column \"4\"", read(text, {{"1", "4"}}));
    CHECK_REFUSES("same column", read(text, {{"1", "a"}}));
    CHECK_REFUSES("several columns", read("r V(K) V(eV)\n1 2 3\n"));
}

TEST_CASE("a damaged or ambiguous table names its line and the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "no rows"},
        {"r U\n", "no rows"},
        {"1\n2\n", "two columns"},
        {"1 2\n2 1.5abc\n3 4\n", "line 2: \"1.5abc\" in column 2 is not a number"},
        {"1 x2\n2 3\n3 4\n", "line 1: \"x2\""},
        {"r\tU\nabout 0.5\t2\n2\t3\n3\t4\n", "line 2"},
        {"r U\n0.5 abc def\n2 3\n3 4\n", "line 2"},
        {"0.5 abc def\n2 3\n3 4\n", "line 1"},
        {"1 x2\nsee note 7 below\n2 3\n3 4\n", "line "},
        {"r U\nO.5 2\n2 3\n3 4\n", "line 2: \"O.5\""},
        {"r U\n1\n2 3\n3 4\n", "line 2: it is no whole row"},
        {"r,U\nN/A,N/A\n2,3\n3,4\n", "line 2"},
        {"r,U\n1,2\n#N/A,3\n3,4\n", "line 3"},
        {"r,U\n1,2\n2,\n3,4\n", "line 3: column 2 is empty"},
        {"1 2\n2 NaN\n", "line 2: \"NaN\" in column 2 is not finite"},
        {"1 2\n2 1e999\n", "not finite"},
        {"1 2\n2 3 4\n3 4\n", "line 2: it has 3 cells"},
        {"1 2 9\n2 3\n3 4\n", "line 1: it has 3 cells"},
        {"r e U\n1 0 2\n2 3\n3 0 4\n", "line 3"},
        {"1 2\n2 3\nr U\n3 4\n", "line 3"},
        {"r,U\n0,5,1,5\n1,5,2,5\n", "decimal commas"},
        {"r;U\n0,5;1.250\n1,5;2,5\n", "one decimal mark"},
        {"1\t1,250\n2\t3,500\n", "thousands"},
        {"1 2\n2 3\n\n1 4\n", "line 4: the radius 1 is repeated from line 1"},
        {"r,V\n\"a\nb\",1\n1,2\n2,x\n3,4\n", "line 2"},
        {"r,V,note\n1,2,\"a\nb\"\n2,x,\n3,4,\n", "line 4"},
        {"r,V,u\n,6,7\n1,2,3\n2,3,4\n3,4,5\n", "line 2: column 1 is empty"},
        {"N 5\n1 2\n2 3\n3 4\n", "line 1"},
        {"0.5 -90\n1 -60\n2 -10\n3.25a -0.5b\n", "line 4"},
        {"5\n1 2\n2 3\n3 4\n", "nor the count of the 3 rows"},
        {"r,V\n0.5,-90\n1,-60\n2,-10\n2.5 -3\n", "line 5"},
        {"r V\n0.2500-1200.5000\n0.5 -90\n1 -60\n2 -10\n", "line 2"},
        {"1 2\n2 3\n3 4\n4", "line 4"},
        {"1 2\n0 3\n", "line 2: the radius 0 is not positive"},
        {std::string("\xff\xfe\x31\0 \0\x32\0", 8), "UTF-16"},
    };
    for (const auto& entry : cases) {
        INFO(entry.first);
        CHECK_REFUSES(entry.second, read(entry.first));
        CHECK_REFUSES("t.dat", read(entry.first));
    }
    CHECK(read("0 1\n1 2\n", {.allow_origin = true}).radii.front() == 0);
}

TEST_CASE("a table with two readings asks for the setting that settles it") {
    const std::string rows = "0.5 7 -3\n1 8 -2\n2.25 6 -1\n";
    for (const char* names :
         {"r V U", "r v u", "R V U", "R v U", "r u psi", "r V_a V_b", "r V_total V/V0",
          "r V_mean V(err)", "r pmf V_sem", "r V_eff E", "r potential value", "a b c"}) {
        INFO(names);
        CHECK(test::question([&] { return read(names + ('\n' + rows)); }) == Setting::columns);
        CHECK(read(names + ('\n' + rows), {{"1", "3"}}).values == Values{-3, -2, -1});
    }
    CHECK(test::question([&] { return read("Morse potential data\nr psi eV\n" + rows); }) ==
          Setting::columns);

    CHECK(test::question([] { return read("1 -5 0.3\n2 -3 0.2\n3 -1 0.1\n"); }) ==
          Setting::columns);

    // The first point of exp(-r^2), a count with a spacing, and columns numbered from 1.
    for (const char* text : {"0 1\n0.1 0.99\n0.2 0.96\n0.3 0.91\n0.4 0.85\n",
                             "0,1\n0.1,0.99\n0.2,0.96\n0.3,0.91\n0.4,0.85\n",
                             "4 2\n0.1 5.5\n0.2 4.5\n0.3 3.5\n0.4 2.5\n",
                             "4 0.1\n0.1 5.5\n0.2 4.5\n0.3 3.5\n0.4 2.5\n",
                             "1,2\n0.1,5.5\n0.2,4.5\n0.3,3.5\n0.4,2.5\n"}) {
        INFO(text);
        CHECK(test::question([&] { return read(text, {.allow_origin = true}); }) ==
              Setting::header);
        CHECK(read(text, {.allow_origin = true}, {.header = true}).radii.size() == 4);
        CHECK(read(text, {.allow_origin = true}, {.header = false}).radii.size() == 5);
    }
    CHECK(read("0 -50\n0.1 -49.5\n0.2 -48.1\n0.3 -45.7\n0.4 -42.6\n", {.allow_origin = true})
              .radii.size() == 5);

    for (const char* text : {"1\t1,250\n2\t3,500\n", "1;1,250\n2;3,500\n"}) {
        CHECK(read(text, {}, {.decimal = ','}).values == Values{1.25, 3.5});
        CHECK(read(text, {}, {.decimal = '.'}).values == Values{1250, 3500});
    }
    CHECK(test::question([] { return read("1\t1,250\n2\t3,500\n"); }) == Setting::decimal);
    CHECK(test::question([] { return read("1;1.250\n2;980\n"); }) == Setting::decimal);
    CHECK(read("1:2\n3:4\n", {}, {.delimiter = ':'}).values == Values{2, 4});

    const std::string blocks = "V r\n-1 1\n-2 2\nsecond run\nof two\n-3 1\n-4 2\n";
    CHECK(test::question([&] { return read(blocks, {{"2", "1"}}); }) == Setting::lines);
    CHECK(read(blocks, {}, {.last_line = 3}).values == Values{-1, -2});
    CHECK(read("V,r\n-1,1\n-2,2\n-3,3\n", {}, {.first_line = 3}).values == Values{-2, -3});
}

TEST_CASE("a reading names its columns, and every line that is no row") {
    const Reading reading = read(
                                "# a\n# b\nMy title here too\nn,r,V "
                                "(K)\n3\n\n1,0.5,7\n#2,1,8\n3,2,9\n4,3,6\nend\nmore\n",
                                {}, {.last_line = 11})
                                .reading;
    CHECK(reading.rows == 3);
    REQUIRE(reading.columns.size() == 2);
    CHECK(reading.columns[1].index == 2);
    CHECK(reading.columns[1].name == "V (K)");
    using enum LineKind;
    std::vector<std::tuple<std::size_t, std::size_t, LineKind>> skipped;
    skipped.reserve(reading.skipped.size());
    for (const auto& [first, last, kind] : reading.skipped) skipped.emplace_back(first, last, kind);
    CHECK(skipped == decltype(skipped){{1, 2, comment},
                                       {3, 3, title},
                                       {4, 4, header},
                                       {5, 5, count},
                                       {8, 8, comment},
                                       {11, 11, closing},
                                       {12, 12, outside}});
}

TEST_CASE("a long table reports its first damaged line, whichever thread reads it") {
    std::string text;
    for (int i = 1; i <= 100'000; ++i)
        text += std::to_string(i) + (i % 30'000 == 0 ? " x\n" : " 0.5\n");
    CHECK_REFUSES("line 30000:", read(text));
    CHECK(read(text, {}, {.first_line = 60'001, .last_line = 89'999}).radii.back() == 89'999);
}

TEST_CASE("CSV reads back to the same bits") {
    const Values radii{1e-300, 0.1, 1.0 / 3, 123456789.123456789};
    const Values values{-5e-324, 0, 1e308, -2.0 / 7};
    const RadialTable table = read(to_csv({{"r", radii}, {"U", values}}));
    CHECK(table.radii == radii);
    CHECK(table.values == values);
}
