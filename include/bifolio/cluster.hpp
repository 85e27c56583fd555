// DBSCAN, k-means and nearest-neighbour clustering. Needs Eigen only.
#pragma once

#include "bifolio/cluster/dbscan.hpp"
#include "bifolio/cluster/k_distances.hpp"
#include "bifolio/cluster/kmeans.hpp"
#include "bifolio/cluster/nearest_neighbour.hpp"
