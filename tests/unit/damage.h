/* For the tests of validators. */
#ifndef TESTS_DAMAGE_H
#define TESTS_DAMAGE_H

#include "suite.h"

#include <string.h>

/* Changes a field, expects some words from the validator, and puts the field back. */
#define CHECK_DAMAGE(validator, field, value, words)                     \
    do {                                                                 \
        ck_assert_pstr_eq(validator, NULL);                              \
        __typeof__((field) + 0) sound = (field);                         \
        (field) = (value);                                               \
        const char *flaw = (validator) ?: "no flaw";                     \
        (field) = sound;                                                 \
        ck_assert_msg(strstr(flaw, words), "%s gave: %s", #field, flaw); \
    } while (0)

#endif
