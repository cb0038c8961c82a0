#include <string>
#include <vector>

#include <threebody/io/csv.hpp>
#include <threebody/io/radial_table.hpp>

#include "support/check.hpp"

using namespace threebody::io;
using Values = std::vector<double>;

namespace {

RadialTable read(const std::string& text, const RadialOptions& options = {}) {
    return radial_table(Table(text, "t.dat"), options);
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
    CHECK_REFUSES("no column is named \"d\"", read(text, {{"a", "d"}}));
    CHECK_REFUSES("no column 4", read(text, {{"1", "4"}}));
    CHECK_REFUSES("same column", read(text, {{"1", "a"}}));
    CHECK_REFUSES("several columns", read("r V(a) V(b)\n1 2 3\n"));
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
        {"1 x2\nsee note 7 below\n2 3\n3 4\n", "line 2: it has 4 cells"},
        {"r U\nO.5 2\n2 3\n3 4\n", "line 2: \"O.5\""},
        {"r U\n1\n2 3\n3 4\n", "line 2: column 2 is empty"},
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

TEST_CASE("CSV reads back to the same bits") {
    const Values radii{1e-300, 0.1, 1.0 / 3, 123456789.123456789};
    const Values values{-5e-324, 0, 1e308, -2.0 / 7};
    const RadialTable table = read(to_csv({{"r", radii}, {"U", values}}));
    CHECK(table.radii == radii);
    CHECK(table.values == values);
}
