/* The one error domain of the track command. */
#ifndef REPORT_ERROR_H
#define REPORT_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define REPORT_ERROR g_quark_from_static_string("report")

#define set_error(error, ...) g_set_error(error, REPORT_ERROR, 0, __VA_ARGS__)

/* Sets the error and gives false. */
#define fail(error, ...) (set_error(error, __VA_ARGS__), false)

#endif
