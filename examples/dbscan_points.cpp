// Clusters two rings of points, with an eps taken from the k-distance curve. Usage: dbscan_points
#include <bifolio/cluster.hpp>
#include <cmath>
#include <iostream>

using namespace bifolio;

int main() {
  Random random(1);
  Matrix<float> points(2000, 2);
  for (Index n = 0; n < points.rows(); ++n) {
    const double angle = random.uniform(0, 2 * std::numbers::pi);
    const double radius = (n % 2 == 0 ? 1 : 2) + 0.05 * random.normal();
    points.row(n) = (radius * Eigen::RowVector2d(std::cos(angle), std::sin(angle))).cast<float>();
  }
  const std::vector<double> curve = cluster::k_distances(points, 10);
  const double eps = curve[curve.size() * 98 / 100];
  const cluster::Dbscan found(points, {.eps = eps, .min_samples = 10});
  std::cout << "eps " << eps << ": " << found.clusters() << " clusters, and "
            << std::ranges::count(found.labels(), cluster::noise) << " points of noise\n";
}
