#include <threebody/ml/impl/pca.hpp>
#include <threebody/ml/impl/regressor.hpp>
#include <threebody/ml/impl/vae_ensemble.hpp>
