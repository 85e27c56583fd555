// Radial basis function networks. Needs Eigen only.
#pragma once

#include "bifolio/rbf/fit.hpp"
#include "bifolio/rbf/network.hpp"
