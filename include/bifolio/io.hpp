// Model files and data files. Needs nlohmann/json as well as Eigen.
#pragma once

#include "bifolio/io/idx.hpp"
#include "bifolio/io/model_file.hpp"
#include "bifolio/io/word2vec.hpp"
