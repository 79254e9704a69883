/*
 * The cosine similarity of two columns' words, weighted by inverse document frequency (TF-IDF),
 * mixed with their distance in the source. player_equip and player_unequip share two words and a
 * file. The constants here are chosen; they only order suspects, and never make one certain.
 */
#include "analyses/inference/similarity.h"

#include "core/site.h"

#include <math.h>
#include <string.h>

enum { NAMED_LINES = 3, MOST_COMPARED = 8, NEAR_LINES = 12 };

/* The similarity where a function releases what it got from a maker. */
static const double MADE_FOR_RELEASER = 0.6;
static const double WORDS_SHARE = 0.75; /* the rest is nearness in the source */

static const char *const making_verbs[] = {"new",  "create", "load", "make", "alloc",
                                           "open", "get",    "find", NULL};

static const char *const storing_verbs[] = {
    "set",    "add",    "append",  "prepend", "insert",    "push",   "post",
    "link",   "attach", "connect", "bind",    "paint",     "mask",   "fill",
    "stroke", "show",   "save",    "emit",    "iteration", "run",    "init",
    "start",  "change", "splice",  "async",   "send",      "select", NULL};

struct word {
    GQuark word;
    double weight;
};

struct similarity {
    const struct table *table;
    GPtrArray *words;   /* for each column, an array of struct word from the user's lines */
    GPtrArray *entries; /* the same from the library function that they called */
    struct column_set makers, storers;
    struct column_set own_makers; /* makers by the name of the user's own function */
};

static void add_word(GArray *words, const char *text, double weight)
{
    struct word word = {g_quark_from_string(text), weight};
    for (unsigned i = 0; i < words->len; i++)
        if (g_array_index(words, struct word, i).word == word.word)
            return;
    g_array_append_val(words, word);
}

/* Gives whether the function is named like a maker. */
static bool add_function(GArray *words, const struct viz_frame *frame, double weight)
{
    bool is_maker = false;
    g_auto(GStrv) parts = name_words(frame->function);
    for (char **part = parts; *part; part++) {
        add_word(words, *part + (g_str_has_prefix(*part, "un") ? strlen("un") : 0), weight);
        is_maker |= g_strv_contains(making_verbs, *part);
    }
    if (frame->function)
        add_word(words, frame->function, weight);
    if (frame->file)
        add_word(words, frame->file, weight);
    return is_maker;
}

/* The library function that the user's line called, if any. */
static const struct viz_frame *library_entry(const struct viz_stack *stack)
{
    const struct viz_frame *own = site_of(stack);
    for (size_t i = 1; i < stack->count && stack->frames[i - 1] != own; i++)
        if (stack->frames[i] == own && frame_role(stack->frames[i - 1]) == NAME_PLAIN)
            return stack->frames[i - 1];
    return NULL;
}

static bool is_named_like_storer(const struct viz_frame *entry)
{
    bool stores = false, makes = false;
    g_auto(GStrv) parts = name_words(entry->function);
    for (char **part = parts; *part; part++) {
        stores |= g_strv_contains(storing_verbs, *part);
        makes |= g_strv_contains(making_verbs, *part) || g_str_equal(*part, "value");
    }
    return stores && !makes && frame_owner(entry) >= OWNER_LIBRARY;
}

static GArray *words_of(struct similarity *similarity, unsigned index)
{
    const struct column *column = table_column(similarity->table, index);
    GArray *words = g_array_new(FALSE, FALSE, sizeof(struct word));
    const struct viz_frame *entry =
        library_entry(context_stack(similarity->table->context, column->stack));
    GArray *entry_words = g_array_new(FALSE, FALSE, sizeof(struct word));
    g_ptr_array_add(similarity->entries, entry_words);
    bool is_maker =
        entry && add_function(frame_owner(entry) >= OWNER_LIBRARY ? entry_words : words, entry, 1);
    for (unsigned i = 0; i < NAMED_LINES && column_line(column, i); i++)
        if (add_function(words, column_line(column, i), 1.0 / (i + 1)) && i == 0)
            set_add(&similarity->own_makers, index);
    if (entry && is_named_like_storer(entry))
        set_add(&similarity->storers, index);
    if (is_maker || set_has(&similarity->own_makers, index))
        set_add(&similarity->makers, index);
    return words;
}

/* A word that every column has says nothing. Leaves each column's weights as a unit vector. */
static void weigh_by_rarity(GPtrArray *columns)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const GArray, words, columns) {
        for (unsigned k = 0; k < words->len; k++) {
            void *key = GUINT_TO_POINTER(g_array_index(words, struct word, k).word);
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, key));
            g_hash_table_insert(uses, key, GUINT_TO_POINTER(count + 1));
        }
    }
    for (unsigned i = 0; i < columns->len; i++) {
        GArray *words = columns->pdata[i];
        double squares = 0;
        EACH (struct word, word, words) {
            unsigned count =
                GPOINTER_TO_UINT(g_hash_table_lookup(uses, GUINT_TO_POINTER(word->word)));
            word->weight *= log((columns->len + 1.0) / MAX(count, 2));
            squares += word->weight * word->weight;
        }
        for (unsigned k = 0; k < words->len; k++)
            g_array_index(words, struct word, k).weight /= sqrt(squares);
    }
}

struct similarity *similarity_new(const struct table *table)
{
    struct similarity *similarity = g_new0(struct similarity, 1);
    similarity->table = table;
    similarity->words = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    similarity->entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < table->columns->len; i++)
        g_ptr_array_add(similarity->words, words_of(similarity, i));
    weigh_by_rarity(similarity->words);
    weigh_by_rarity(similarity->entries);
    return similarity;
}

void similarity_free(struct similarity *similarity)
{
    g_ptr_array_unref(similarity->words);
    g_ptr_array_unref(similarity->entries);
    g_free(similarity);
}

bool similarity_has_maker(const struct similarity *similarity, const struct column_set *columns)
{
    return sets_meet(&similarity->makers, columns);
}

bool similarity_are_storers(const struct similarity *similarity, const struct column_set *columns)
{
    struct column_set others = table_all_but(similarity->table, &similarity->storers);
    return !sets_meet(columns, &others);
}

static double shared_words(const GArray *first, const GArray *second)
{
    double sum = 0;
    EACH (const struct word, a, first) {
        EACH (const struct word, b, second)
            sum += a->word == b->word ? a->weight * b->weight : 0;
    }
    return sum;
}

/* A release is mostly written a little below its take: 1/2 at 12 lines below, or at 4 above. */
static double nearness(const struct viz_frame *take, const struct viz_frame *release)
{
    if (!take || !release || !take->file || take->file != release->file)
        return 0;
    double distance = (double)release->line - take->line;
    return 1 / (1 + (distance < 0 ? -3 * distance : distance) / NEAR_LINES);
}

static double similarity_of_pair(const struct similarity *similarity, unsigned take,
                                 unsigned release)
{
    const struct column *taker = table_column(similarity->table, take);
    const struct viz_frame *releaser = column_line(table_column(similarity->table, release), 0);
    const struct viz_frame *receiver = column_line(taker, 1);
    if (set_has(&similarity->own_makers, take) && receiver && releaser &&
        receiver->function == releaser->function)
        return MADE_FOR_RELEASER;
    double near = nearness(column_line(taker, 0), releaser);
    double own = WORDS_SHARE * shared_words(similarity->words->pdata[take],
                                            similarity->words->pdata[release]) +
                 (1 - WORDS_SHARE) * near;
    /* Two calls into one part of a library, such as append and remove, can only add to that. */
    return own + (1 - own) * shared_words(similarity->entries->pdata[take],
                                          similarity->entries->pdata[release]);
}

double similarity_within(const struct similarity *similarity, const struct column_set *columns)
{
    unsigned sides[2][MOST_COMPARED] = {{0}}, counts[2] = {0};
    for (unsigned i = 0; i < similarity->table->columns->len; i++) {
        bool side = table_column(similarity->table, i)->is_release;
        if (set_has(columns, i) && counts[side] < MOST_COMPARED)
            sides[side][counts[side]++] = i;
    }
    double closest[2][MOST_COMPARED] = {{0}}, sum = 0;
    for (unsigned take = 0; take < counts[0]; take++) {
        for (unsigned release = 0; release < counts[1]; release++) {
            double strength = similarity_of_pair(similarity, sides[0][take], sides[1][release]);
            closest[0][take] = MAX(closest[0][take], strength);
            closest[1][release] = MAX(closest[1][release], strength);
        }
    }
    for (unsigned i = 0; i < MOST_COMPARED; i++)
        sum += closest[0][i] + closest[1][i];
    return sum / MAX(counts[0] + counts[1], 1);
}
