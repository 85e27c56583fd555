// bifolio info
#pragma once

namespace bifolio::cli {

void print_info();

}  // namespace bifolio::cli
