/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "input/json_file.h"
#include "input/text_file.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a file that a person saved; NULL if its encoding is refused. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    char *text = text_file_decode("input", (const char *)data, size, &error);
    g_assert(text ? !error && g_utf8_validate(text, -1, NULL) && !strchr(text, '\r') : !!error);
    return text;
}

/* A reader either succeeds or says where it did not. */
static inline void fuzz_check_result(bool succeeded, const GError *error)
{
    g_assert(succeeded ? !error : error && g_str_has_prefix(error->message, "input:"));
}

#endif
