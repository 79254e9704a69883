/* Puts leaks and mistakes into words. */
#ifndef REPORT_REFERENCES_WORDING_H
#define REPORT_REFERENCES_WORDING_H

#include "analyses/holdings/causes.h"

char *cause_message(const struct holdings *holdings, const struct cause *cause);

/* What to check first. */
char *cause_advice(const struct holdings *holdings, const struct cause *cause);

/* The object of a finding, then `what` happened to it, then how often. */
char *mistake_message(const struct finding *finding, const char *what);

#endif
