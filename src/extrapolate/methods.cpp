#include <threebody/extrapolate/impl/gaussian_fit.hpp>
#include <threebody/extrapolate/impl/infrared.hpp>
#include <threebody/extrapolate/impl/isu.hpp>
#include <threebody/extrapolate/impl/scales.hpp>
