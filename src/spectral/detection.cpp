#include <threebody/io/impl/spectrum_file.hpp>
#include <threebody/spectral/impl/classical.hpp>
#include <threebody/spectral/impl/covariance.hpp>
#include <threebody/spectral/impl/permutation.hpp>
#include <threebody/spectral/impl/synthetic.hpp>
#include <threebody/spectral/impl/tracy_widom.hpp>
