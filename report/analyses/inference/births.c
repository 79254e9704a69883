/* Compares the stack of a birth with those of the object's other calls. */
#include "analyses/inference/births.h"

#include "analyses/receivers.h"
#include "core/site.h"

#include <string.h>

/* A constructor, a factory and their caller. What lies further out runs everything. */
enum { MAKING_LINES = 3 };

/* Whether `call` is in one of the birth's first lines' functions, as run by the same caller. */
static bool is_by_maker(struct context *context, uint32_t birth, uint32_t call, size_t depth)
{
    const struct viz_frame *made[MOST_DEPTH + 1] = {0}, *lines[2] = {0};
    site_lines(context_stack(context, birth), false, made, depth + 1);
    site_lines(context_stack(context, call), true, lines, G_N_ELEMENTS(lines));
    for (size_t i = 0; i < depth && made[i] && lines[0]; i++)
        if (made[i]->function == lines[0]->function && made[i + 1] == lines[1])
            return true;
    return false;
}

bool maker_let_go(struct context *context, const struct tally *tally)
{
    EACH (const struct call_count, call, tally->calls)
        if (tally->birth && call->count < 0 &&
            is_by_maker(context, tally->birth, call->stack, MAKING_LINES))
            return true;
    return false;
}

static bool is_born_in(const struct table *table, const struct tally *tally,
                       const struct column_set *columns)
{
    int column = tally->birth ? table_column_of(table, (struct call_count){tally->birth, 1}) : -1;
    return column >= 0 && set_has(columns, column);
}

bool births_were_given_back(const struct table *table, const struct column_set *takes)
{
    double lead = 0;
    for (unsigned row = 0; row < table->rows->len; row++) {
        const struct tally *tally = table->rows->pdata[row];
        if (is_born_in(table, tally, takes))
            lead += table_objects(table, row) * (maker_let_go(table->context, tally) ? 1 : -1);
    }
    return lead > 0;
}

bool births_have_twin(const struct table *table, const struct column_set *takes)
{
    for (unsigned i = 0; i < table->columns->len; i++)
        if (set_has(takes, i) && !table_column(table, i)->is_birth)
            return false;
    g_autofree int64_t *born = g_new(int64_t, table->rows->len);
    table_sum_rows(table, takes, born);
    EACH (const struct node, node, table->nodes)
        if (!set_meets_node(takes, node) &&
            memcmp(node->counts, born, table->rows->len * sizeof *born) == 0)
            return true;
    return false;
}

static bool was_made_for(const struct column *birth, const struct column *take)
{
    for (unsigned i = 0; i < MOST_DEPTH && birth->lines[i]; i++)
        for (unsigned k = 0; k < 2 && take->lines[k]; k++)
            if (birth->lines[i]->function == take->lines[k]->function)
                return true;
    return false;
}

bool births_meet_at(const struct table *table, const struct column_set *columns,
                    const struct column_set *takes)
{
    const struct column *take = NULL;
    for (unsigned i = 0; i < table->columns->len; i++) {
        if (set_has(takes, i) && (take = table_column(table, i))->is_birth)
            return false;
    }
    g_autofree int64_t *taken = g_new(int64_t, table->rows->len);
    table_sum_rows(table, takes, taken);
    struct column_set births = {0};
    unsigned constructors = 0;
    for (unsigned i = 0; take && i < table->columns->len; i++) {
        if (set_has(columns, i) && table_column(table, i)->is_birth &&
            was_made_for(table_column(table, i), take)) {
            set_add(&births, i);
            constructors++;
        }
    }
    for (unsigned row = 0; row < table->rows->len; row++)
        if (taken[row] !=
            (table->surplus[row] && is_born_in(table, table->rows->pdata[row], &births)))
            return false;
    return constructors > 1;
}

/* No healthy object came from this line, and all the blamed ones were made for one caller. */
static bool serves_one_leak(const struct table *table, const struct column_set *takes,
                            const struct column *birth)
{
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct column *column = table_column(table, i);
        if (column->is_release || column->lines[0] != birth->lines[0])
            continue;
        if (!set_has(takes, i) || column->lines[1] != birth->lines[1])
            return false;
        for (unsigned row = 0; row < table->rows->len; row++)
            if (table_leaf(table, i)->counts[row] && !table->surplus[row])
                return false;
    }
    return true;
}

const struct viz_frame *birth_line(const struct table *table, const struct column_set *takes,
                                   const struct column *birth, const struct viz_frame *line)
{
    bool is_alone = line && line == birth->lines[0] && serves_one_leak(table, takes, birth);
    /* Under a probe, that line only calls the constructor. */
    if (is_alone && birth->is_annotated && birth->lines[1] && name_is_constructor(line->function))
        line = birth->lines[1];
    return receiver_of(table->context, context_stack(table->context, birth->stack), line,
                       RECEIVED_OBJECT);
}
