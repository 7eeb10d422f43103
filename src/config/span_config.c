#include "config/span_config.h"
