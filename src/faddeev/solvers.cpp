#include <threebody/faddeev/impl/adiabatic.hpp>
#include <threebody/faddeev/impl/dimer.hpp>
#include <threebody/faddeev/impl/three_body_force.hpp>
#include <threebody/faddeev/impl/trimer.hpp>
#include <threebody/faddeev/impl/trimers_on_grid.hpp>
#include <threebody/faddeev/impl/wave_table.hpp>
