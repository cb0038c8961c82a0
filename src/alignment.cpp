#include <threebody/numerics/compiled.hpp>

namespace threebody::numerics {

template <int EigenAlignment>
void compile_threebody_with_the_same_march() {}

template void compile_threebody_with_the_same_march<EIGEN_DEFAULT_ALIGN_BYTES>();

}  // namespace threebody::numerics
