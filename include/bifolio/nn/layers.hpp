// All the built-in layers.
#pragma once

#include "bifolio/nn/layers/activations.hpp"
#include "bifolio/nn/layers/branches.hpp"
#include "bifolio/nn/layers/dropout.hpp"
#include "bifolio/nn/layers/embedding.hpp"
#include "bifolio/nn/layers/flatten.hpp"
#include "bifolio/nn/layers/linear.hpp"
#include "bifolio/nn/layers/pooling.hpp"
#include "bifolio/nn/layers/softmax.hpp"
