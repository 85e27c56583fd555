// Dates in their usual spellings, as days since 1970. A time of day is ignored.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bifolio::support {

/// `day_first` decides only between 01/02/2024 as 1 February and as 2 January. Also reads
/// 2024-02-01, 20240201, 2024年2月1日, 1.2.2024, 1 Feb 2024, Feb 1, 2024, 2024-02, 2024 and
/// spreadsheets' day numbers.
std::optional<double> read_date(std::string_view cell, bool day_first);

/// As 2024-02-01.
std::string date_text(double days);

}  // namespace bifolio::support
