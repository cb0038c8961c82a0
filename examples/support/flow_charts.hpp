#pragma once

#include <string>
#include <vector>

#include <threebody/spectral/flow.hpp>

#include "support/plot.hpp"

// Pieces of plots of spectra and their flows, which the command and the figures share.

namespace support {

/// The columns x, then u2, u4, ..., u10 with their canonical dimensions.
[[nodiscard]] std::vector<Column> dimension_curves(const threebody::spectral::Spectrum& spectrum,
                                                   const std::vector<double>& scales);

/// A gnuplot command that draws the dataset of that name, which holds such columns.
[[nodiscard]] std::string plot_dimensions(const std::string& dataset);

/// The columns x, z and eta, the couplings (u2 or kappa, u4, u6), and those again as NAME_bar.
[[nodiscard]] std::vector<Column> trajectory_curves(const threebody::spectral::Spectrum& spectrum,
                                                    threebody::spectral::Scheme scheme,
                                                    const threebody::spectral::Trajectory& path);

/// The effective potential at six scales of a trajectory, as the dataset `name` and a gnuplot
/// command that draws it.
[[nodiscard]] Plot potential_panel(const std::string& name, threebody::spectral::Scheme scheme,
                                   const threebody::spectral::Trajectory& path);

/// A histogram of the positive eigenvalues against a law, as the datasets NAME_bins and NAME_law
/// and a gnuplot command that draws them. Those beyond `most` are left out of it.
[[nodiscard]] Plot spectrum_panel(const std::string& name, std::vector<double> eigenvalues,
                                  const threebody::spectral::MarchenkoPastur& law, double most);

/// Adds a panel's script and data to a plot.
void append(Plot& plot, const Plot& panel);

}  // namespace support
