#include <string>
#include <utility>
#include <vector>

#include <threebody/io/basis_table.hpp>

#include "support/check.hpp"

using namespace threebody;

namespace {

std::vector<double> flat(const extrapolate::BasisTable& table) {
    std::vector<double> numbers;
    for (const auto& [nmax, hw, value] : table.points())
        numbers.insert(numbers.end(), {static_cast<double>(nmax), hw, value});
    return numbers;
}

io::BasisFile results_in(const std::string& text, const io::BasisOptions& options = {}) {
    return io::basis_table(io::Table(text, "t.dat"), options);
}

}  // namespace

TEST_CASE("a table of results reads the same in any layout") {
    const std::vector<double> expected{2,  10, -1.5, 2,  12.5, -2,   4,    10,
                                       -3, 6,  10,   -4, 6,    12.5, -4.25};
    const std::vector<std::pair<std::string, std::size_t>> forms{
        {"nmax,hw,energy\n2,10,-1.5\n2,12.5,-2\n4,10,-3\n4,12.5,\n6,10,-4\n6,12.5,-4.25\n", 1},
        {"E (MeV);N_max;\u0127\u03a9 "
         "(MeV)\n;4;12,5\n-4,25;6;12,5\n-1,5;2;10\n-2;2;12,5\n-3;4;10\n-4;6;10\n",
         1},
        {" hw Nmax Ebind E2-E1\n10 02 -1.5 1\n12.5 02 -2 1\n10 04 -3 1\n12.5 04 -- 1\n10 06 -4 "
         "1\n12.5 06 -4.25 1\n",
         1},
        {"10 2 -1.5\n12.5 2 -2\n10 4 -3\n12.5 4 NaN\n10 6 -4\n12.5 6 -4.25\n10 6 -4\n", 1},
        {"# Eground Nmax hw\n-1.5 2 10\n-2 2 12.5\n-3 4 10\n-4 6 10\n-4.25 6 12.5\n", 0},
        {"N,Nmax,hw,E_err,E_gs\n3,2,10,1,-1.5\n3,2,12.5,1,-2\n3,4,10,1,-3\n3,6,10,1,-4\n3,6,12."
         "5,1,-4.25\n",
         0},
        {"Nmax,hw,rms-p,E0\n2,10,1,-1.5\n2,12.5,1,-2\n4,10,1,-3\n6,10,1,-4\n6,12.5,1,-4.25\n", 0},
        {"0,1,2\n2,10.0,-1.5\n2,12.5,-2\n4,10.0,-3\n6,10.0,-4\n6,12.5,-4.25\n", 0},
        {",0,1,2\n0,2,10.0,-1.5\n1,2,12.5,-2\n2,4,10.0,-3\n3,6,10.0,-4\n4,6,12.5,-4.25\n", 0},
        {"V1,V2,V3\n2,10,-1.5\n2,12.5,-2\n4,10,-3\n6,10,-4\n6,12.5,-4.25\n", 0},
        {"5\n1 2 10 -1.5\n2 2 12.5 -2\n3 4 10 -3\n4 6 10 -4\n5 6 12.5 -4.25\nend\n", 0},
        {"# Nmax 10 12.5\n2 -1.5 -2\n4 -3 nan\n6 -4 -4.25\n", 1},
        {"Nmax,12.5 MeV,10 MeV\n2,-2,-1.5\n4,,-3\n6,-4.25,-4\n", 1},
        {"Nmax,10,12.5\n2,-1.5,-2\n4,-3,\n6,-4,-4.25\n", 1},
        {"Energy,10,12.5\n2,-1.5,-2\n4,-3,\n6,-4,-4.25\n", 1},
        {",10,12.5,15\n2,-1.5,-2,\n4,-3,,\n6,-4,-4.25,\n", 4},
        {"10 12.5\n2 -1.5 -2\n4 -3 -\n6 -4 -4.25\n", 1},
        {"hw\\Nmax\t2\t4\t6\n10\t-1.5\t-3\t-4\n12.5\t-2\t\t-4.25\n", 1},
        {"hw,Nmax=2,Nmax=4,Nmax=6\n10,-1.5,-3,-4\n12.5,-2,#N/A,-4.25\n", 1},
    };
    for (const auto& form : forms) {
        INFO(form.first);
        const io::BasisFile file = results_in(form.first);
        CHECK(flat(file.table) == expected);
        CHECK(file.missing == form.second);
    }
    CHECK(
        flat(results_in("a b c d\n1.5 7 20 2\n", {extrapolate::Observable::radius, {"d", "3", "A"}})
                 .table) == std::vector{2., 20., 1.5});
    for (const char* text :
         {"Nmax,hw,r_n,rms-p\n2,10,9,1.5\n2,15,9,1.4\n4,10,9,1.7\n4,15,9,1.6\n",
          "2 10 1.5\n2 15 1.4\n4 10 1.7\n4 15 1.6\n", "1.5 10 2\n1.4 15 2\n1.7 10 4\n1.6 15 4\n"}) {
        INFO(text);
        CHECK(flat(results_in(text, {extrapolate::Observable::radius}).table) ==
              std::vector<double>{2, 10, 1.5, 2, 15, 1.4, 4, 10, 1.7, 4, 15, 1.6});
    }
}

TEST_CASE("an impossible or ambiguous table of results names the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"nmax hw E\n2.5 10 -1\n", "line 2: Nmax must be a whole number"},
        {"nmax hw E\n2 0 -1\n", "line 2: hw must be positive"},
        {"nmax,hw,E\n2,10,-1\n4,,-2\n6,10,-3\n", "line 3: column 2 is empty"},
        {"nmax hw E\n2 10 -1\n4 10 -2x\n", "line 3: \"-2x\""},
        {"nmax hw E\n2 10 -1\n2 10 -2\n",
         "line 3: Nmax = 2 and hw = 10 have another value in line 2"},
        {"nmax hw E\n2 10 20\n4 10 25\n", "line 3: the energy 25 lies above"},
        {"nmax hw radius\n2 10 1\n", "hw and the energy"},
        {"nmax hw E energy\n2 10 -1 -2\n", "several columns may be energy"},
        {"nmax,hw,E_total,E/A\n2,10,-8,-2\n", "not clear which columns"},
        {"nmax,hw,rms-p,r_n\n2,10,1.5,1.6\n", "hw and the energy"},
        {"nmax hw E\n2 10 nan\n", "all its values are missing"},
        {"2 10 -1\n4 12 -2\n", "not clear which columns"},
        {",10,12\n2,-1,-2\n4,-3,-4\n", "in the corner"},
    };
    for (const auto& entry : cases) {
        INFO(entry.first);
        CHECK_REFUSES(entry.second, results_in(entry.first));
    }
}
