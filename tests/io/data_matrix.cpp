#include <string>

#include <threebody/io/data_matrix.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/random.hpp>

#include "question.hpp"
#include "support/check.hpp"
#include "support/folder.hpp"

using namespace threebody;

namespace {

io::DataMatrix matrix_in(const std::string& text, const io::MatrixOptions& options = {}) {
    const support::Folder folder;
    io::write_file(folder / "x.csv", text);
    return io::read_matrix(folder / "x.csv", options);
}

}  // namespace

TEST_CASE("headers, labels and indices are no data") {
    const Eigen::MatrixXd expected{{1.5, 2}, {-3, 4.25}, {5, 0.5}};
    for (const char* text : {
             "1.5 2\n-3 4.25\n5 0.5\n",
             "Run A\n\na;b\r\n1,5;2\r\n-3;4,25\r\n5;0,5\r\n",
             "0,1\n1.5,2\n-3,4.25\n5,0.5\n",
             "\ufeff,0,1\n0,1.5,2\n1,-3,4.25\n2,5,0.5\n",
             ",0,1\nx,1.5,2\ny,-3,4.25\nz,5,0.5\n",
             ",a,b\n17,1.5,2\n4,-3,4.25\n9,5,0.5\n",
             "ID,a,b,kind\n17,1.5,2,cat\n4,-3,4.25,dog\n9,5,0.5,cat\n",
             "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 4.25\n\"3\" 5 0.5\n",
             "date,a,b\n2020-01-01,1.5,2\n2020-01-02,-3,4.25\n2020-01-03,5,0.5\n",
             "name,0,1\nx,1.5,2\ny,-3,4.25\nz,5,0.5\n",
             "0,1,2\nx,1.5,2\ny,-3,4.25\nz,5,0.5\n",
             "id,2015,2016\n17,1.5,2\n4,-3,4.25\n9,5,0.5\n",
             ",2015,2016\n0,1.5,2\n1,-3,4.25\n2,5,0.5\n",
             "\"2015\" \"2016\"\n\"x\" 1.5 2\n\"y\" -3 4.25\n\"z\" 5 0.5\n",
             ",Unnamed: 0,a,b\n0,7,1.5,2\n1,7,-3,4.25\n2,3,5,0.5\n",
             "label,fat %,% dry\n#4,1.5,2\n# left,9,9\n@u,-3,4.25\nrun #2,5,0.5\n",
             "%fat,b\n1.5,2\n#9,9\n-3,4.25\n5,0.5\n",
             "#1,1.5,2\n#2,-3,4.25\n#3,5,0.5\n",
             "#1 1.5 2\nb -3 4.25 # checked\n#3 5 0.5\n",
             "n tag a b\n4 x 1.5 2\n5 #4 -3 4.25\n6 y 5 0.5\n",
             "4,\"# a\",1.5,2\n5,#4,-3,4.25\n6,#5,5,0.5\n",
             "run 5\t1.5\t2\nrun 7\t-3\t4.25\nrun 2\t5\t0.5\n",
             "NA,1.5,2\nNan,-3,4.25\nDE,5,0.5\n",
             "3,2,left,right\n1.5,2\n-3,4.25\n5,0.5\n",
             "0,1,kind\n1.5,2,x\n-3,4.25,y\n5,0.5,z\n",
             "#,b\n1.5,2\n-3,4.25\n5,0.5\n",
             ",0,1,kind\n0,1.5,2,x\n1,-3,4.25,y\n2,5,0.5,z\n",
             ",2020-01,2020-02\n0,1.5,2\n1,-3,4.25\n2,5,0.5\n",
             "a b\n0 1.5 2\n1 -3 4.25\n0 5 0.5\n",
             "\"2\",\"7\"\n1.5,2\n-3,4.25\n5,0.5\n",
             "\"17\" 1.5 2\n\"4\" -3 4.25\n\"9\" 5 0.5\n",
             "\"1,5\",2\n-3,\"4,25\"\n5,\"0,5\"\n",
             ",,a,b\n1,7,1.5,2\n1,9,-3,4.25\n2,7,5,0.5\n",
             "patient_id,a,b\n17,1.5,2\n4,-3,4.25\n9,5,0.5\n",
             "% fat,1.5,2\n@ home,-3,4.25\nx,5,0.5\n",
         }) {
        INFO(text);
        const Eigen::MatrixXd values = matrix_in(text).values;
        REQUIRE(values.rows() == 3);
        REQUIRE(values.cols() == 2);
        CHECK(values == expected);
    }
    const std::string labelled = "kind,n,a,b,c\nx,1,1.5,2,\ny,2,-3,4.25,\nz,3,5,0.5,\n";
    CHECK(matrix_in(labelled).reading.columns.at(0).name == "a");
    CHECK(matrix_in(labelled).reading.notes.size() == 3);
    CHECK(matrix_in(labelled, {.columns = {"B", "2"}}).values.row(2) == Eigen::RowVector2d(0.5, 3));
}

TEST_CASE("a column is not dropped for its name alone") {
    for (const char* text : {"sample,b\n1.5,2\n-3,4.25\n5,0.5\n", "id,b\n4,2\n4,4.25\n5,0.5\n",
                             "count,b\n17,2\n4,4.25\n9,0.5\n"})
        CHECK(matrix_in(text).values.cols() == 2);
}

TEST_CASE("a first row that may be names is asked about") {
    const std::string wide = "3 1 4 1 5 9 2 6 5 3\n5 8 9 7 9 3 2 3 8 4\n6 2 6 4 3 3 8 3 2 7\n";
    const std::string noise =
        "0.3,-1.2,0.8\n-0.7,0.1,1.9\n1.1,0.4,-0.6\n-0.2,-0.9,0.5\n0.6,1.3,-1.4\n";
    const std::string counts = "3,1,4\n1,5,9\n2,6,5\n3,5,8\n9,7,9\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"400 402 404 406 408 410 412 414 416 418\n", wide},
        {"2015,2016,2017\n", noise},
        {"101,205,33\n", noise},
        {"402.3,518.7,660.1\n", noise},
        {"0.5,1.0,1.5\n", noise},
        {"1990,2000,2020\n", counts},
        {"0,1,2\n", counts},
        {"1,2,3\n", counts},
        {"4\n", "2.5\n1.2\n0.8\n0.3\n"},
        {"0\n", "1.7\n1.4\n0.9\n0.3\n"},
        {"name,2015,2020\n", "a,0.3,1.2\nb,-0.7,0.1\nc,1.1,0.4\nd,0.2,-0.9\ne,0.6,1.3\n"},
    };
    for (const auto& entry : cases) {
        const std::string text = entry.first + entry.second;
        INFO(text);
        const Eigen::MatrixXd below = matrix_in(entry.second).values;
        CHECK(test::question([&] { return matrix_in(text); }) == io::Setting::header);
        CHECK(matrix_in(text, {{.header = true}}).values == below);
        CHECK(matrix_in(text, {{.header = false}}).values.rows() == below.rows() + 1);
    }
    CHECK(matrix_in("0,1,target\n" + noise).values == matrix_in(noise).values);
    CHECK_REFUSES("line 2: column 1 is empty",
                  matrix_in("a,b,c\n,3.4,2.6\n" + noise, {{.header = true}}));
    CHECK(matrix_in("a,b,c\n2015,2016,2017\n" + noise).values.rows() == 6);
    CHECK(matrix_in("a,b,c\n" + noise, {{.header = true}}).values.rows() == 5);
}

TEST_CASE("rows of noise are not taken for names") {
    Random random(3);
    for (int trial = 0; trial < 300; ++trial) {
        const int columns = 1 + trial % 12;
        std::string text;
        for (int cell = 1; cell <= 20 * columns; ++cell)
            text += std::to_string(random.normal(0, 1)) + (cell % columns == 0 ? '\n' : ',');
        CHECK(io::Table(text, "noise").rows() == 20);
    }
}

TEST_CASE("a comma in each line may mark decimals, and a last row may be a total") {
    const std::string text = "1,68\n1,47\n0,58\n";
    CHECK(test::question([&] { return matrix_in(text); }) == io::Setting::decimal);
    CHECK(test::question([&] { return matrix_in("eigenvalue\n" + text); }) == io::Setting::decimal);
    CHECK(matrix_in(text, {{.decimal = ','}}).values == Eigen::Vector3d(1.68, 1.47, 0.58));
    CHECK(matrix_in(text, {{.delimiter = ','}}).values.cols() == 2);
    CHECK(matrix_in("a,b\n" + text).values.cols() == 2);

    const std::string runs = "run 1,5\nrun 2,25\n";
    CHECK(test::question([&] { return matrix_in(runs); }) == io::Setting::delimiter);
    CHECK(matrix_in(runs, {{.delimiter = ' '}}).values == Eigen::Vector2d(1.5, 2.25));
    CHECK(matrix_in(runs, {{.delimiter = ','}}).values == Eigen::Vector2d(5, 25));

    const std::string summed = "x,1.5,2\ny,-3,4.25\nTotal,-1.5,6.25\n";
    CHECK(test::question([&] { return matrix_in(summed); }) == io::Setting::lines);
    CHECK(matrix_in(summed, {{.last_line = 2}}).values.rows() == 2);
    CHECK(test::question([] { return matrix_in("a,1.5\n7,2.5\nb,0.5\n"); }) ==
          io::Setting::columns);
    CHECK_REFUSES("line 1: \"2.5%\"", matrix_in("1.5,2.5%\n0.5,3.5%\n"));
    CHECK_REFUSES("line 2: column 2 is empty", matrix_in("x,1.5,2\n#4,,3\ny,2.5,4\nz,0.5,1\n"));
    const std::string rows = "1.2,3.4\n2.2,1.1\n4.1,0.3\n1.7,2.8\n";
    CHECK_REFUSES("line 5: it may only sum up", matrix_in(rows + "9.2,7.6\n"));
    CHECK_REFUSES("line 5: it may only sum up", matrix_in(rows + "2.3,1.9\n1.27,1.44\n"));
    CHECK_REFUSES("line 1: it may only sum up", matrix_in("9.2,7.6\n" + rows));
    CHECK(matrix_in(rows + "9.2,7.6\n", {{.last_line = 5}}).values.rows() == 5);
    CHECK_REFUSES("\"1 234,5\"", matrix_in("1,5;1 234,5;2\n2,5;2 100,0;7\n"));
    CHECK_REFUSES("line 3", matrix_in("1.7\n1.4\n0.9x\n"));
    CHECK_REFUSES("line 1", matrix_in("1.7x\n1.4\n0.9\n"));
}

TEST_CASE("a missing cell is refused with its place") {
    CHECK_REFUSES("line 3: column 2 is empty", matrix_in("a,b,c\n5,2,3\n4,,6\n7,8,9\n"));
    CHECK_REFUSES("line 2: \"NA\"", matrix_in("5,2\n4,NA\n7,8\n"));
    std::string late = "a,b,c\n";
    for (int i = 0; i < 100; ++i) late += i == 20 ? "5,2,3\n" : "7,4,\n";
    CHECK_REFUSES("line 2: column 3 is empty", matrix_in(late));
    CHECK_REFUSES("limit", matrix_in("5 2\n4 1\n7 8\n", {.max_entries = 5}));

    const support::Folder folder;
    io::save_npy<double>(folder / "x.npy", std::vector<double>{1, 2, 3, 4, 5, NAN}, 2);
    CHECK_REFUSES("row 3, column 2", io::read_matrix(folder / "x.npy"));
}

TEST_CASE("an array is read in either order") {
    for (const char* name : {TEST_DATA "/rows_f8.npy", TEST_DATA "/columns_f4.npy"}) {
        const Eigen::MatrixXd values = io::read_matrix(name).values;
        const auto array = io::load_npy<double>(name);
        REQUIRE(std::cmp_equal(values.size(), array.size()));
        CHECK(std::ranges::equal(values.reshaped<Eigen::RowMajor>(),
                                 std::span(array.data(), array.size())));
    }
}

TEST_CASE("arrays of integers and booleans are read as numbers") {
    const support::Folder folder;
    const auto read = [&](const std::string& type, const std::string& bytes) {
        std::string header = io::npy_header<float>(1, 2);
        io::write_file(folder / "x.npy", header.replace(header.find("<f4"), 3, type) + bytes);
        return Eigen::RowVector2d(io::read_matrix(folder / "x.npy").values);
    };
    using namespace std::string_literals;
    CHECK(read("|b1", "\1\0"s) == Eigen::RowVector2d(1, 0));
    CHECK(read("|i1", "\xff\2"s) == Eigen::RowVector2d(-1, 2));
    CHECK(read("|u1", "\xff\2"s) == Eigen::RowVector2d(255, 2));
    CHECK(read(">i2", "\xff\xfe\1\0"s) == Eigen::RowVector2d(-2, 256));
    CHECK(read("<u4", "\0\0\0\x80\7\0\0\0"s) == Eigen::RowVector2d(2147483648.0, 7));
    CHECK(read("<i8", std::string(8, '\xff') + "\0\0\0\0\1\0\0\0"s) ==
          Eigen::RowVector2d(-1, 4294967296.0));
    CHECK_REFUSES("integers or booleans", read("<c8", std::string(16, '\0')));
}
