/* The tables that describe the standard libraries. Neither uses a name of the other's otherwise. */
#include "types/standard.h"

#include "types/entries.h"

static const struct {
    enum standard_role role;
    const char *heads[12];
} classes[] = {
    {STANDARD_BUFFERED, {"vector", "deque", "valarray"}},
    {STANDARD_LINKED,
     {"list", "forward_list", "map", "multimap", "set", "multiset", "unordered_map",
      "unordered_multimap", "unordered_set", "unordered_multiset"}},
    {STANDARD_STRING, {"basic_string"}},
    {STANDARD_OWNER, {"shared_ptr", "__shared_ptr", "unique_ptr", "function"}},
    {STANDARD_OBSERVER,
     {"weak_ptr", "basic_string_view", "span", "reference_wrapper", "initializer_list",
      "__wrap_iter"}},
    {STANDARD_PAIR, {"pair"}},
    {STANDARD_LINKS,
     {"_List_node_base", "_Fwd_list_node_base", "_Rb_tree_node_base", "_Hash_node_base",
      "__list_node_base", "__forward_begin_node", "__tree_node_base", "__tree_end_node",
      "__hash_node_base"}},
    {STANDARD_NODE,
     {"_List_node", "_Fwd_list_node", "_Rb_tree_node", "_Hash_node", "__list_node",
      "__forward_list_node", "__tree_node", "__hash_node"}},
    {STANDARD_BOX, {"_Sp_counted_ptr_inplace", "__shared_ptr_emplace", "__func"}},
    {STANDARD_COUNTS,
     {"_Sp_counted_base", "_Sp_counted_ptr", "_Sp_counted_deleter", "__shared_weak_count",
      "__shared_ptr_pointer"}},
    {STANDARD_RAW_BYTES, {"__aligned_buffer", "__aligned_membuf"}},
};

static const struct {
    const char *holder; /* NULL for any */
    const char *member, *leaf;
    enum member_role role;
} members[] = {
    {NULL, "_M_end_of_storage", NULL, MEMBER_SPARE},
    {NULL, "_M_last", NULL, MEMBER_SPARE},
    {NULL, "__end_cap_", NULL, MEMBER_SPARE},
    {NULL, "__cap_", NULL, MEMBER_SPARE},
    {NULL, "_M_finish", "_M_finish", MEMBER_USED_UNTIL},
    {NULL, "_M_finish", "_M_cur", MEMBER_USED_UNTIL},
    {NULL, "__end_", "__end_", MEMBER_USED_UNTIL},
    {NULL, "_M_start", "_M_cur", MEMBER_USED_FROM},
    {"__shared_ptr_emplace", "__storage_", NULL, MEMBER_ARGUMENT},
    {"_Function_base", "_M_functor", NULL, MEMBER_ERASED},
    {"any", "_M_storage", NULL, MEMBER_ERASED},
    {"__value_func", "__buf_", NULL, MEMBER_VIRTUAL},
};

static enum standard_role look_up(struct type *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        for (const char *const *head = classes[i].heads; *head; head++)
            if (has_head(type->bare_name, *head))
                return classes[i].role;
    g_autofree char *head = g_strndup(type->bare_name, strcspn(type->bare_name, "<"));
    /* A deque keeps its own ends in iterators. */
    return g_str_has_suffix(head, "iterator") && strcmp(head, "_Deque_iterator") != 0 &&
                   strcmp(head, "_Bit_iterator") != 0
               ? STANDARD_OBSERVER
               : STANDARD_NONE;
}

enum standard_role standard_role(struct type *type)
{
    if (!type || !type->is_standard || !type->bare_name)
        return STANDARD_NONE;
    type->known_role = type->known_role ?: look_up(type) + 1;
    return type->known_role - 1;
}

enum member_role standard_member_role(struct type *holder, const char *member, const char *leaf)
{
    for (size_t i = 0; holder->is_standard && member && i < G_N_ELEMENTS(members); i++)
        if (strcmp(member, members[i].member) == 0 &&
            (!members[i].holder || has_head(holder->bare_name, members[i].holder)) &&
            (!members[i].leaf || g_strcmp0(leaf, members[i].leaf) == 0))
            return members[i].role;
    return MEMBER_PLAIN;
}

struct type *standard_content(struct type *type)
{
    enum standard_role role = standard_role(type);
    if (role != STANDARD_NODE && role != STANDARD_BOX)
        return type;
    struct type *content = template_argument(type->module, &type->die, NULL);
    /* libc++ wraps the pair of a map. */
    bool is_wrapped = content && content->kind == TYPE_STRUCT &&
                      (has_head(content->bare_name, "__value_type") ||
                       has_head(content->bare_name, "__hash_value_type")) &&
                      type_members(content)->len == 1;
    return is_wrapped ? g_array_index(content->members, struct member, 0).type : content;
}
