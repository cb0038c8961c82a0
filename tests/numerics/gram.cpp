#include <utility>

#include <threebody/numerics/gram.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

TEMPLATE_TEST_CASE("a Gram matrix is exact for small integers, in any shape", "", float, double) {
    using Matrix = Eigen::MatrixX<TestType>;
    threebody::Random random(1);
    for (const auto& [rows, columns] :
         {std::pair{1, 1}, {9, 5}, {5, 9}, {33, 33}, {300, 7}, {101, 260}, {257, 197}}) {
        threebody::numerics::Gram<TestType> gram(rows, columns);
        CHECK(gram.is_wide() == (columns >= rows));
        // The second product must hold nothing of the first.
        for (const int threads : {1, 3}) {
            Matrix x(rows, columns);
            for (TestType& entry : x.reshaped())
                entry = static_cast<TestType>(random.index(19)) - 9;
            for (int j = 0; j < columns; ++j) gram.set_column(j, x.col(j).data());
            const Matrix found = test::on_threads(threads, [&] {
                gram.update();
                return Matrix(gram.product().template triangularView<Eigen::Lower>());
            });
            if (!gram.is_wide()) x.transposeInPlace();
            const Matrix exact = x.lazyProduct(x.transpose());
            CHECK((found == Matrix(exact.template triangularView<Eigen::Lower>())));
        }
    }
}
