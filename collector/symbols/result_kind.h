/* What a function returns, by its debug information. */
#ifndef COLLECTOR_RESULT_KIND_H
#define COLLECTOR_RESULT_KIND_H

enum result_kind {
    RETURNS_UNKNOWN, /* or something else, which may contain a pointer */
    RETURNS_NOTHING,
    RETURNS_POINTER,
};

#endif
