#include <threebody/search/impl/finding.hpp>
#include <threebody/search/impl/latent_loss.hpp>
#include <threebody/search/impl/least_squares.hpp>
#include <threebody/search/impl/period_fit.hpp>
#include <threebody/search/impl/refine.hpp>
#include <threebody/search/impl/search.hpp>
