#include <threebody/extrapolate/impl/extrapolation.hpp>
#include <threebody/extrapolate/impl/recommender.hpp>
#include <threebody/extrapolate/impl/trained_networks.hpp>
#include <threebody/extrapolate/impl/training_family.hpp>
#include <threebody/extrapolate/impl/tuda.hpp>
