#include <threebody/search/impl/displacement_networks.hpp>
#include <threebody/search/impl/random_potentials.hpp>
#include <threebody/search/impl/training.hpp>
