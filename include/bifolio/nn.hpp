// Neural networks: layers, training and prediction. Needs Eigen only.
#pragma once

#include "bifolio/nn/fit.hpp"
#include "bifolio/nn/layers.hpp"
#include "bifolio/nn/sequential.hpp"
