/* The JSON that a page's script reads. script/data.js describes its form. */
#ifndef VIZ_HTML_DATA_H
#define VIZ_HTML_DATA_H

#include <viz.h>

struct script_data *data_new(const char *root);
void data_free(struct script_data *data);

/* These give the number by which the script finds what was added. */
unsigned data_add_stack(struct script_data *data, const struct viz_stack *stack);
unsigned data_add_widget(struct script_data *data, const struct viz_node *node);

/* About how much the stacks and their frames will take. */
size_t data_stack_bytes(const struct script_data *data);

/* Safe inside a script element. */
void data_write(struct script_data *data, FILE *file);

#endif
