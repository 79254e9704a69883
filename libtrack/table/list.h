/* A circular, doubly linked list whose links lie inside its items. */
#ifndef TABLE_LIST_H
#define TABLE_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Both a list and an item's place in one. Alone, it points at itself. */
struct link {
    struct link *next, *previous;
};

#define LIST_EMPTY_AT(list) \
    {                       \
        &(list), &(list)    \
    }
#define ITEM_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* The list must not change meanwhile. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define LIST_EACH(at, list) for (struct link *at = (list)->next; at != (list); at = at->next)

static inline void link_init(struct link *link)
{
    link->next = link->previous = link;
}

static inline bool link_is_alone(const struct link *link)
{
    return link->next == link;
}

/* Harmless for an item that is in no list. */
static inline void link_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
    link_init(item);
}

static inline void list_append(struct link *list, struct link *item)
{
    item->next = list;
    item->previous = list->previous;
    list->previous->next = item;
    list->previous = item;
}

/* Removes and gives the first item, or NULL. */
static inline struct link *list_take(struct link *list)
{
    struct link *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    list->next->previous = list;
    link_init(first);
    return first;
}

#endif
