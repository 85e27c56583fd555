// The heaviest templates, compiled once for all our programs (see core/prebuilt.hpp).
#define BIFOLIO_PREBUILDING
#include <bifolio/io/model_file.hpp>
#include <bifolio/models/train_demand_model.hpp>
#include <bifolio/models/train_record_classifier.hpp>
