#include <string>

#include <threebody/io/data_matrix.hpp>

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
         }) {
        INFO(text);
        const Eigen::MatrixXd values = matrix_in(text).values;
        REQUIRE(values.rows() == 3);
        REQUIRE(values.cols() == 2);
        CHECK(values == expected);
    }
    const std::string labelled = "kind,n,a,b,c\nx,1,1.5,2,\ny,2,-3,4.25,\nz,3,5,0.5,\n";
    CHECK(matrix_in(labelled).columns == std::vector<std::size_t>{2, 3});
    CHECK(matrix_in(labelled).notes.size() == 3);
    CHECK(matrix_in(labelled, {.columns = {"B", "2"}}).values.row(2) == Eigen::RowVector2d(0.5, 3));
}

TEST_CASE("a first row that may be names is asked about") {
    const std::string rows = "3 1 4 1 5 9 2 6 5 3\n5 8 9 7 9 3 2 3 8 4\n6 2 6 4 3 3 8 3 2 7\n";
    const std::string text = "400 402 404 406 408 410 412 414 416 418\n" + rows;
    CHECK_REFUSES("line 1: its numbers are in order", matrix_in(text));
    CHECK(matrix_in(text, {.header = true}).values == matrix_in(rows).values);
    CHECK(matrix_in(text, {.header = false}).values.rows() == 4);
    CHECK_REFUSES("--header", matrix_in("1 2 3\n2 2 1\n3 1 1\n1 1 2\n"));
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
