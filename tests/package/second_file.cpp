// A second translation unit with the same headers, to show that the two link.
#include <bifolio/cluster.hpp>
#include <bifolio/io.hpp>
#include <bifolio/nn.hpp>
