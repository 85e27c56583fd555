// Segmentation, skip-gram and word vectors. Needs Eigen only.
#pragma once

#include "bifolio/text/segmenter.hpp"
#include "bifolio/text/skip_gram.hpp"
#include "bifolio/text/vector_evaluation.hpp"
