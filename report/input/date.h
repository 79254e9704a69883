/* Dates as people write them. */
#ifndef REPORT_DATE_H
#define REPORT_DATE_H

#include "input/error.h"

/* Takes 2031-06-30, 2031/6/30, 30.06.2031, June 30, 2031 and the like, but not 01/02/2031. */
bool date_parse(const char *text, GDate *date, GError **error);

#endif
