/*
 * Finds modules and symbols in the process's memory. Its files will not do: after hours of running,
 * an upgrade may have replaced them.
 */
#include "attach/target.h"

#include <libelf.h>
#include <pthread.h>
#include <string.h>
#include <wire/attach.h>
#include <wire/recorder.h>

enum { MOST_ENTRIES = 256, MOST_IN_CHAIN = 4096, LONGEST_NAME = 64, VERSION_HIDDEN = 0x8000 };

struct exports {
    struct memory *memory;
    uint64_t bias, symbols, names, versions, gnu_hash, old_hash;
};

static uint32_t word_at(const struct exports *exports, uint64_t table, uint64_t index)
{
    uint32_t word = 0;
    memory_read(exports->memory, table + index * sizeof word, &word, sizeof word);
    return word;
}

static struct exports exports_of(struct memory *memory, const struct unwound_module *module)
{
    struct exports exports = {memory, .bias = module->bias};
    Elf64_Dyn entry;
    for (size_t i = 0; module->dynamic && i < MOST_ENTRIES; i++) {
        if (!memory_read(memory, module->dynamic + i * sizeof entry, &entry, sizeof entry) ||
            entry.d_tag == DT_NULL)
            break;
        /* The loader relocates these only where the section is writable. */
        uint64_t address = entry.d_un.d_ptr + (entry.d_un.d_ptr < module->bias ? module->bias : 0);
        uint64_t *table = entry.d_tag == DT_SYMTAB     ? &exports.symbols
                          : entry.d_tag == DT_STRTAB   ? &exports.names
                          : entry.d_tag == DT_VERSYM   ? &exports.versions
                          : entry.d_tag == DT_GNU_HASH ? &exports.gnu_hash
                          : entry.d_tag == DT_HASH     ? &exports.old_hash
                                                       : NULL;
        if (table)
            *table = address;
    }
    return exports;
}

static bool defines(const struct exports *exports, uint32_t index, const char *name,
                    Elf64_Sym *symbol)
{
    char text[LONGEST_NAME];
    uint16_t version = 0;
    size_t bytes = strlen(name) + 1;
    if (exports->versions)
        memory_read(exports->memory, exports->versions + index * sizeof version, &version,
                    sizeof version);
    return !(version & VERSION_HIDDEN) &&
           memory_read(exports->memory, exports->symbols + index * sizeof *symbol, symbol,
                       sizeof *symbol) &&
           symbol->st_shndx != SHN_UNDEF &&
           memory_read(exports->memory, exports->names + symbol->st_name, text, bytes) &&
           memcmp(text, name, bytes) == 0;
}

static bool find_by_gnu_hash(const struct exports *exports, const char *name, Elf64_Sym *symbol)
{
    enum { HEADER_WORDS = 4 };
    uint64_t table = exports->gnu_hash;
    uint32_t hash = g_str_hash(name); /* the same function, for ASCII */
    uint32_t bucket_count = word_at(exports, table, 0), first = word_at(exports, table, 1);
    uint64_t buckets = HEADER_WORDS + 2 * (uint64_t)word_at(exports, table, 2);
    uint32_t index = bucket_count ? word_at(exports, table, buckets + hash % bucket_count) : 0;
    for (int i = 0; index && i < MOST_IN_CHAIN; i++, index++) {
        uint32_t link = word_at(exports, table, buckets + bucket_count + index - first);
        if ((link | 1) == (hash | 1) && defines(exports, index, name, symbol))
            return true;
        if (link & 1)
            break;
    }
    return false;
}

static bool find_by_old_hash(const struct exports *exports, const char *name, Elf64_Sym *symbol)
{
    enum { HEADER_WORDS = 2 };
    uint64_t table = exports->old_hash;
    uint32_t bucket_count = table ? word_at(exports, table, 0) : 0;
    uint32_t index =
        bucket_count ? word_at(exports, table, HEADER_WORDS + elf_hash(name) % bucket_count) : 0;
    for (int i = 0; index && i < MOST_IN_CHAIN; i++) {
        if (defines(exports, index, name, symbol))
            return true;
        index = word_at(exports, table, HEADER_WORDS + (uint64_t)bucket_count + index);
    }
    return false;
}

static bool find_symbol(const struct exports *exports, const char *name, Elf64_Sym *symbol)
{
    return (exports->gnu_hash ? find_by_gnu_hash : find_by_old_hash)(exports, name, symbol);
}

static uint64_t address_of(const struct exports *exports, const char *name)
{
    Elf64_Sym symbol;
    return find_symbol(exports, name, &symbol) ? exports->bias + symbol.st_value : 0;
}

static bool read_c_library(struct target *target, const struct exports *exports)
{
    Elf64_Sym error_number, message;
    bool is_known = address_of(exports, "gnu_get_libc_version");
#define X(name) is_known &= (target->functions.name = address_of(exports, #name)) != 0;
    TARGET_FUNCTIONS(X)
#undef X
    if (!is_known || !find_symbol(exports, "errno", &error_number) ||
        !find_symbol(exports, "__libc_dlerror_result", &message))
        return false;
    target->dlerror_offset = (int64_t)(message.st_value - error_number.st_value);
    return true;
}

/* The loader does not say where its locks are. They are its only three recursive ones in a row. */
static bool find_locks(struct target *target, const struct exports *exports)
{
    Elf64_Sym globals;
    pthread_mutex_t locks[3];
    if (!find_symbol(exports, "_rtld_global", &globals) || globals.st_size > MEMORY_WINDOW_BYTES)
        return false;
    uint64_t start = exports->bias + globals.st_value;
    const char *copy = (const char *)memory_window(
        &target->memory, (struct wire_span){start, start + globals.st_size});
    unsigned found = 0;
    for (size_t at = 0; at + sizeof locks <= globals.st_size; at += sizeof(uint64_t)) {
        memcpy(locks, copy + at, sizeof locks);
        bool are_recursive = true;
        for (size_t i = 0; i < G_N_ELEMENTS(locks); i++)
            are_recursive &= locks[i].__data.__kind == PTHREAD_MUTEX_RECURSIVE &&
                             !locks[i].__data.__list.__next && !locks[i].__data.__list.__prev;
        if (are_recursive && !found++)
            target->load_lock = start + at;
    }
    target->list_lock = target->load_lock + sizeof *locks;
    return found == 1;
}

/* What was met among the modules. */
struct census {
    const char *executable;
    unsigned c_libraries;
    bool knows_c_library, knows_loader, has_own_malloc, has_sanitizer, has_other_recorder;
};

static void classify(struct target *target, struct unwound_module module, struct census *census)
{
    struct exports exports = exports_of(&target->memory, &module);
    bool is_program = g_strcmp0(module.path, census->executable) == 0;
    bool has_malloc = address_of(&exports, "malloc"), has_file = module.path;
    module.path = NULL;
    if (!has_file) {
        target->kernel_code = module.span;
    } else if (address_of(&exports, "_rtld_global")) {
        target->loader = module;
        census->knows_loader = find_locks(target, &exports);
    } else if (address_of(&exports, "gnu_get_libc_version")) {
        target->c_library = module;
        census->c_libraries++;
        census->knows_c_library = read_c_library(target, &exports);
    } else if (has_malloc && address_of(&exports, WIRE_RECORDER_SYMBOL)) {
        target->recorder = module;
        target->visit = address_of(&exports, WIRE_VISIT_SYMBOL);
        target->attachment = address_of(&exports, WIRE_ATTACHMENT_SYMBOL);
        census->has_other_recorder |= !target->visit || !target->attachment;
    } else if (has_malloc) {
        spans_add(target->allocators, module.span);
        census->has_own_malloc |= is_program;
        census->has_sanitizer |= address_of(&exports, "__sanitizer_get_allocated_size") != 0;
    }
    if (is_program)
        target->program = module;
}

static bool judge(const struct census *census, GError **error)
{
    if (census->has_sanitizer)
        return target_refuse(error, "it is built with a sanitizer, whose heap cannot be recorded; "
                                    "build it without");
    if (census->has_own_malloc)
        return target_refuse(error,
                             "its executable has a malloc of its own, which a thread could be "
                             "inside unnoticed; start the program with track run");
    if (census->c_libraries > 1)
        return target_refuse(error,
                             "it has several C libraries, as dlmopen and LD_AUDIT load them; "
                             "start the program with track run");
    if (!census->knows_c_library || !census->knows_loader)
        return target_refuse(error,
                             "its C library is not a glibc that track knows; it needs 2.35 or "
                             "later");
    if (census->has_other_recorder)
        return target_refuse(error,
                             "it has the recorder of another release of libtrack; restart it");
    return true;
}

bool target_read_modules(struct target *target, GError **error)
{
    g_autofree char *link = thread_path(target->memory.tid, "exe");
    g_autofree char *executable = g_file_read_link(link, NULL);
    if (!executable)
        return target_refuse(error, "it has ended");
    struct census census = {.executable = executable};
    target->visit = target->attachment = 0;
    struct unwinder *unwinder = unwinder_new(&target->memory);
    uint64_t done_until = 0;
    AREAS_EACH (area, unwinder_areas(unwinder)) {
        const struct unwound_module *module = area->executable && area->span.start >= done_until
                                                  ? unwinder_module(unwinder, area->span.start)
                                                  : NULL;
        if (module) {
            done_until = module->span.end;
            classify(target, *module, &census);
        }
    }
    unwinder_free(unwinder);
    return judge(&census, error);
}
