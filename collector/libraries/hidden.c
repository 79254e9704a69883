/*
 * Finds the lost blocks that a module kept out of the scan's sight: in the variables that it had
 * until it was unloaded, or as a distance from another block, as fontconfig does. They stay lost,
 * and the report decides whose they are.
 */
#include "libraries/libraries.h"
#include "libraries/libraries.sql.h"
#include "state/modules.h"
#include "store/store.h"

enum { SAMPLE_BLOCKS = 32, MOST_WORDS = 512 };

/* The blocks that one call of malloc made, which mostly have one type. */
struct maker {
    uint64_t address; /* its id */
    unsigned sampled, with_offset;
};

struct site_facts {
    address_id maker;
    module_id module; /* of the maker */
    uint64_t hidden;
    module_id keeper;
    bool by_offset;
};

struct search {
    struct inquiry *inquiry;
    struct site_facts *sites;
    bool *is_hidden; /* for each node */
};

static const address_id *stack_of(const struct inquiry *inquiry, uint32_t index, size_t *depth)
{
    stack_id stack = graph_site(inquiry->graph, index)->stack;
    *depth = 0;
    return stack ? stacks_addresses(inquiry->process->run->stacks, stack, depth) : NULL;
}

static bool hide(struct search *search, uint32_t index, module_id keeper, bool by_offset)
{
    const struct node *node = &search->inquiry->graph->nodes[index];
    if (search->inquiry->root[index] || search->is_hidden[index])
        return false;
    search->is_hidden[index] = true;
    struct site_facts *site = &search->sites[node->site];
    site->hidden++;
    site->keeper = keeper;
    site->by_offset = by_offset;
    return true;
}

/* A variable may dangle, and then points into whatever block came to lie there. */
static bool may_have_held(const struct inquiry *inquiry, const struct held_word *held,
                          uint32_t index)
{
    size_t depth;
    uint32_t site = inquiry->graph->nodes[index].site;
    const address_id *addresses = stack_of(inquiry, site, &depth);
    for (size_t i = 0; i < depth; i++)
        if (symbols_module_of(inquiry->process->run->symbols, addresses[i]) == held->module)
            return graph_site(inquiry->graph, site)->stack <= held->newest_stack;
    return false;
}

static void hide_what_unloaded_modules_held(struct search *search)
{
    const struct graph *graph = search->inquiry->graph;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    MAP_EACH (struct held_word, held, modules_held_words(search->inquiry->process->modules)) {
        uint32_t first = graph_find(graph, held->word);
        if (first != NO_NODE && may_have_held(search->inquiry, held, first) &&
            hide(search, first, held->module, false))
            g_array_append_val(pending, first);
        for (unsigned done = 0; done < pending->len; done++) {
            GRAPH_EACH_EDGE (edge, graph, g_array_index(pending, uint32_t, done))
                if (hide(search, edge->target, held->module, false))
                    g_array_append_vals(pending, &(uint32_t){edge->target}, 1);
        }
        g_array_set_size(pending, 0);
    }
}

static size_t read_words(struct inquiry *inquiry, const struct node *node,
                         uint64_t words[MOST_WORDS])
{
    size_t count = MIN(node->bytes / sizeof *words, MOST_WORDS);
    return memory_read(&inquiry->memory, node->start, words, count * sizeof *words) ? count : 0;
}

/* The block of the same module that starts exactly so far away, or NO_NODE. */
static uint32_t at_offset(const struct search *search, const struct node *from, uint64_t offset)
{
    const struct graph *graph = search->inquiry->graph;
    uint32_t to = offset ? graph_find(graph, from->start + offset) : NO_NODE;
    return to != NO_NODE && graph->nodes[to].start == from->start + offset &&
                   search->sites[graph->nodes[to].site].module == search->sites[from->site].module
               ? to
               : NO_NODE;
}

/* Whether the stacks of two blocks part inside the module that allocated them. */
static bool were_made_together(const struct search *search, uint32_t site, uint32_t other_site)
{
    size_t depth, other_depth;
    const address_id *stack = stack_of(search->inquiry, site, &depth);
    const address_id *other = stack_of(search->inquiry, other_site, &other_depth);
    for (; depth && other_depth; depth--, other_depth--)
        if (stack[depth - 1] != other[other_depth - 1])
            return symbols_module_of(search->inquiry->process->run->symbols, stack[depth - 1]) ==
                   search->sites[site].module;
    return false;
}

/* A size or a capacity leads to a neighbour easily. */
static bool seems_to_hold_an_offset(const struct search *search, const struct node *node)
{
    uint64_t words[MOST_WORDS];
    for (size_t i = 0, count = read_words(search->inquiry, node, words); i < count; i++) {
        uint32_t to = words[i] > node->bytes ? at_offset(search, node, words[i]) : NO_NODE;
        bool is_power_of_two = !(words[i] & (words[i] - 1));
        if (to != NO_NODE &&
            (!is_power_of_two ||
             were_made_together(search, node->site, search->inquiry->graph->nodes[to].site)))
            return true;
    }
    return false;
}

/* Any number may be the distance to a block by chance, but not in a third of a maker's blocks. */
static bool uses_offsets(const struct maker *maker)
{
    return maker && maker->with_offset * 3 >= maker->sampled;
}

static void hide_what_offsets_lead_to(struct search *search)
{
    const struct graph *graph = search->inquiry->graph;
    const struct node *end = graph->nodes + graph->count;
    g_autoptr(GHashTable) losers = g_hash_table_new(NULL, NULL);
    for (const struct node *node = graph->nodes; node < end; node++)
        if (!search->inquiry->root[node - graph->nodes] && search->sites[node->site].module)
            g_hash_table_add(losers, GUINT_TO_POINTER(search->sites[node->site].module));
    for (unsigned i = 0; i < search->inquiry->graph->sites->len; i++)
        if (!g_hash_table_contains(losers, GUINT_TO_POINTER(search->sites[i].module)))
            search->sites[i].maker = 0;

    struct map makers = MAP_OF(struct maker);
    for (const struct node *node = graph->nodes; node < end; node++) {
        address_id address = search->sites[node->site].maker;
        struct maker *maker = address ? map_insert(&makers, address) : NULL;
        if (maker && maker->sampled < SAMPLE_BLOCKS) {
            maker->sampled++;
            maker->with_offset += seems_to_hold_an_offset(search, node);
        }
    }
    for (const struct node *node = graph->nodes; node < end; node++) {
        const struct site_facts *site = &search->sites[node->site];
        if (!site->maker || !uses_offsets(map_find(&makers, site->maker)))
            continue;
        uint64_t words[MOST_WORDS];
        for (size_t i = 0, count = read_words(search->inquiry, node, words); i < count; i++) {
            uint32_t to = at_offset(search, node, words[i]);
            if (to != NO_NODE)
                hide(search, to, site->module, true);
        }
    }
    map_clear(&makers);
}

void inquiry_store_hidden(struct inquiry *inquiry)
{
    struct run *run = inquiry->process->run;
    g_autofree struct site_facts *sites = g_new0(struct site_facts, inquiry->graph->sites->len);
    g_autofree bool *is_hidden = g_new0(bool, inquiry->graph->count);
    for (unsigned i = 0; i < inquiry->graph->sites->len; i++) {
        size_t depth;
        const address_id *addresses = stack_of(inquiry, i, &depth);
        sites[i].maker = depth ? addresses[0] : 0;
        sites[i].module = symbols_module_of(run->symbols, sites[i].maker);
    }
    struct search search = {inquiry, sites, is_hidden};
    hide_what_unloaded_modules_held(&search);
    hide_what_offsets_lead_to(&search);
    for (unsigned i = FIRST_OWN_SITE; i < inquiry->graph->sites->len; i++)
        if (sites[i].hidden)
            sql_add_hidden(run->record, inquiry->scan, graph_site(inquiry->graph, i)->id,
                           sites[i].by_offset ? HIDING_OFFSET : HIDING_UNLOADED, sites[i].keeper,
                           (int64_t)sites[i].hidden,
                           modules_unloads(inquiry->process->modules, sites[i].keeper));
}
