/* Finds the variables of each thread. */
#include "types/variables.h"

void variables_list_of_threads(const GArray *loads, const struct graph *graph, GArray *places)
{
    (void)loads;
    (void)graph;
    (void)places;
}
