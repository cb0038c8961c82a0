#include <threebody/faddeev/impl/inverse_square.hpp>
#include <threebody/faddeev/impl/tabulated.hpp>
