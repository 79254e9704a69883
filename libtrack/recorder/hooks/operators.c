/*
 * Where a form would only have called the allocator, we call the allocator ourselves: the runtime's
 * version would come back through malloc, and jemalloc's would not come back at all. A form that
 * someone replaced is passed on untouched, and we see whatever it takes from malloc or mmap.
 */
#include "recorder/hooks/operators.h"

#include "recorder/attach/attachment.h"
#include "recorder/hooks/blocks.h"
#include "recorder/hooks/rebind.h"

#include <string.h>

/* X(mangled name, whether the runtime's version calls no other form) */
// clang-format off
#define PLAIN_NEW_FORMS(X)        \
    X(_Znwm, true)                \
    X(_Znam, false)               \
    X(_ZnwmRKSt9nothrow_t, false) \
    X(_ZnamRKSt9nothrow_t, false)
#define ALIGNED_NEW_FORMS(X)                     \
    X(_ZnwmSt11align_val_t, true)                \
    X(_ZnamSt11align_val_t, false)               \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, false) \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, false)
#define DELETE_FORMS(X)                           \
    X(_ZdlPv, true)                               \
    X(_ZdaPv, false)                              \
    X(_ZdlPvm, false)                             \
    X(_ZdaPvm, false)                             \
    X(_ZdlPvRKSt9nothrow_t, false)                \
    X(_ZdaPvRKSt9nothrow_t, false)                \
    X(_ZdlPvSt11align_val_t, true)                \
    X(_ZdaPvSt11align_val_t, false)               \
    X(_ZdlPvmSt11align_val_t, false)              \
    X(_ZdaPvmSt11align_val_t, false)              \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t, false) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t, false)
// clang-format on
#define ALL_FORMS(X) PLAIN_NEW_FORMS(X) ALIGNED_NEW_FORMS(X) DELETE_FORMS(X)

/* Every form takes at most three words, and one that takes fewer ignores the rest. */
typedef void *operator_function(uintptr_t, uintptr_t, uintptr_t);

struct form {
    const char *name;
    bool is_basic;
    bool is_passed_on;
    operator_function *next;
};

enum {
#define X(name, is_basic) FORM##name,
    ALL_FORMS(X)
#undef X
};

static struct form forms[] = {
#define X(name, is_basic) {#name, is_basic, false, NULL},
    ALL_FORMS(X)
#undef X
};

static bool is_runtime(const struct link_map *image)
{
    const char *name = strrchr(image->l_name, '/');
    name = name ? name + 1 : image->l_name;
    return strstr(name, "libstdc++.so") == name || strstr(name, "libc++.so") == name ||
           strstr(name, "libc++abi.so") == name;
}

/* Where the program has no such form, ours would win over the one that a later plugin brings. */
static void withdraw(const struct form *form)
{
    const struct link_map *own_image = image_at(_DYNAMIC);
    rebind_withdraw(own_image, image_find_function(own_image, form->name));
}

void operators_resolve(void)
{
    bool any_replaced = false;
    const struct link_map *images[LENGTH_OF(forms)];
    for (size_t i = 0; i < LENGTH_OF(forms); i++) {
        struct definition definition = next_definition(forms[i].name);
        const struct link_map *image = images[i] = definition.image;
        forms[i].next = (operator_function *)definition.function;
        forms[i].is_passed_on =
            image && (next.passes_through || (image != next.allocator && !is_runtime(image)));
        any_replaced |= forms[i].is_passed_on || next_is_overridden(forms[i].name);
        if (!image)
            withdraw(&forms[i]);
    }
    for (size_t i = 0; i < LENGTH_OF(forms); i++)
        if (any_replaced && images[i] && images[i] != next.allocator && !forms[i].is_basic)
            forms[i].is_passed_on = true;
}

ALWAYS_INLINE void *allocate(size_t size, size_t alignment)
{
    void *block = NULL;
    if (!alignment)
        return next.direct.malloc(size ?: 1);
    size_t least = sizeof block;
    return next.direct.posix_memalign(&block, alignment > least ? alignment : least, size ?: 1)
               ? NULL
               : block;
}

ALWAYS_INLINE void *operator_new(const struct form *form, bool is_aligned, size_t size,
                                 uintptr_t second, uintptr_t third, const uint64_t *own_frame)
{
    next_resolve();
    if (UNLIKELY(form->is_passed_on))
        return form->next(size, second, third);
    size_t alignment = is_aligned ? second : 0;
    void *block;
    if (sampling_skips_alloc(size)) {
        block = allocate(size, alignment);
    } else {
        hook frame = hook_begin(own_frame);
        block = hook_end_alloc_in(form->name, frame, allocate(size, alignment), size,
                                  CONTENTS_UNWRITTEN);
    }
    if (LIKELY(block))
        return block;
    if (!form->next) /* reached by a weak reference, with no runtime to throw from */
        abort();
    /* The real one calls the new handler, tries again and throws. */
    return form->next(size, second, third);
}

ALWAYS_INLINE void operator_delete(const struct form *form, void *block, uintptr_t second,
                                   uintptr_t third, const uint64_t *own_frame)
{
    next_resolve();
    if (UNLIKELY(form->is_passed_on)) {
        form->next((uintptr_t)block, second, third);
        return;
    }
    if (sampling_skips_free(block)) {
        next.direct.free(block);
        return;
    }
    hook frame = hook_begin_free(own_frame, block);
    next.direct.free(block);
    hook_end(frame);
}

#define DEFINE_NEW(name, is_aligned)                                                          \
    EXPORTED void *name(size_t size, uintptr_t second, uintptr_t third);                      \
    void *name(size_t size, uintptr_t second, uintptr_t third)                                \
    {                                                                                         \
        return operator_new(&forms[FORM##name], is_aligned, size, second, third, HOOK_FRAME); \
    }
#define DEFINE_PLAIN_NEW(name, is_basic) DEFINE_NEW(name, false)
#define DEFINE_ALIGNED_NEW(name, is_basic) DEFINE_NEW(name, true)
#define DEFINE_DELETE(name, is_basic)                                          \
    EXPORTED void name(void *block, uintptr_t second, uintptr_t third);        \
    void name(void *block, uintptr_t second, uintptr_t third)                  \
    {                                                                          \
        operator_delete(&forms[FORM##name], block, second, third, HOOK_FRAME); \
    }

PLAIN_NEW_FORMS(DEFINE_PLAIN_NEW)
ALIGNED_NEW_FORMS(DEFINE_ALIGNED_NEW)
DELETE_FORMS(DEFINE_DELETE)

/* A runtime's delete ends in a jump to free, and so needs no hook of its own. */
void operators_detour(void)
{
#define X(name, is_basic) (void *)(name),
    static void *const hooks[] = {ALL_FORMS(X)};
#undef X
    bool any_replaced = false;
    for (size_t i = 0; i < LENGTH_OF(forms); i++) {
        const struct link_map *image = first_definition(forms[i].name).image;
        any_replaced |= image && image != next.allocator && !is_runtime(image);
    }
    for (size_t i = 0; i < LENGTH_OF(forms); i++) {
        const struct link_map *image = first_definition(forms[i].name).image;
        bool is_vital = image == next.allocator;
        if (is_vital || (image && is_runtime(image) && i < FORM_ZdlPv &&
                         (forms[i].is_basic || !any_replaced))) {
            forms[i].next =
                (operator_function *)detour_add(image, forms[i].name, hooks[i], is_vital);
            forms[i].is_passed_on = false;
        }
    }
}
