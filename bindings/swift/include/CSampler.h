#include "../../../include/libsampler/tokenizer_json.h"
