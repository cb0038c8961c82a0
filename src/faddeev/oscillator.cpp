#include <threebody/faddeev/impl/oscillator.hpp>
