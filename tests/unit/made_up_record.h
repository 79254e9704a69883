/* A context for the analyses, whose stacks are written as text. */
#ifndef TESTS_MADE_UP_RECORD_H
#define TESTS_MADE_UP_RECORD_H

#include "core/context.h"

/* With the default settings. There is one at a time. */
struct context *made_up_context(void);
void made_up_free(void);

/*
 * The id of a stack such as "texture_get:12<draw:40<main:7", innermost first. A function without a
 * line is in a system library. All others are in one file, unless named like "draw@hud.c:40".
 */
uint32_t made_up_stack(const char *text);

/* Adds the tally of a healthy object of type "Thing" in process 1: "2 take:10, -2 release:20". */
void made_up_balance(const char *text);

#endif
