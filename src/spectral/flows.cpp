#include <threebody/spectral/impl/analysis.hpp>
#include <threebody/spectral/impl/batch.hpp>
#include <threebody/spectral/impl/fixed_point.hpp>
#include <threebody/spectral/impl/flow.hpp>
#include <threebody/spectral/impl/region.hpp>
