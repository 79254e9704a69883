/* The finders of needless loads and takes. */
#ifndef REPORT_CHURN_FINDERS_H
#define REPORT_CHURN_FINDERS_H

#include "waste/waste.h"

void find_reload_churn(const struct history *history, struct findings *findings);
void find_storms(const struct history *history, struct findings *findings);
void find_duplicates(const struct history *history, struct findings *findings);
void find_load_trouble(const struct history *history, struct findings *findings);

#endif
