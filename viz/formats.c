/* Every output format. */
#include "writers.h"

const struct viz_format viz_formats[] = {
    {"text", ".txt", 0, write_text},
    {"json", ".json", 0, write_json},
    {0},
};
