/* What each unit test program provides to the shared main. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

/* Adds the program's tests to `tests`. */
void add_tests(TCase *tests);

#endif
