/* Reads the loader's list of modules, and loads the recorder late. */
#include "api/loader.h"

#include "api/start.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int has_interpreter(struct dl_phdr_info *program, size_t size, void *answer)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++)
        *(bool *)answer |= program->dlpi_phdr[i].p_type == PT_INTERP;
    return 1;
}

bool trk_is_static_program(void)
{
    bool is_dynamic = false;
    dl_iterate_phdr(has_interpreter, &is_dynamic);
    return !is_dynamic;
}

static const struct link_map *own_module(void)
{
    static const char inside_this_module;
    Dl_info info;
    struct link_map *module = NULL;
    return dladdr1(&inside_this_module, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

const char *trk_own_file(void)
{
    const struct link_map *module = own_module();
    return module && module->l_name[0] ? module->l_name : NULL;
}

static const char *dynamic_string(const struct link_map *module, const ElfW(Dyn) * entry)
{
    for (const ElfW(Dyn) *table = module->l_ld; table->d_tag != DT_NULL; table++) {
        if (table->d_tag != DT_STRTAB)
            continue;
        /* The loader relocates this address only where the dynamic section is writable. */
        ElfW(Addr) strings = table->d_un.d_ptr;
        strings += strings < module->l_addr ? module->l_addr : 0;
        return (const char *)strings + entry->d_un.d_val;
    }
    return "";
}

static bool is_called(const struct link_map *module, const char *name)
{
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME && strcmp(dynamic_string(module, entry), name) == 0)
            return true;
    return strcmp(basename(module->l_name), basename(name)) == 0;
}

/* A name means the first module that has it; a later one is a copy that dlopen brought in. */
static bool needs(const struct link_map *user, const struct link_map *module)
{
    for (const ElfW(Dyn) *entry = user->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != DT_NEEDED || !is_called(module, dynamic_string(user, entry)))
            continue;
        const struct link_map *earlier = module->l_prev;
        while (earlier && !is_called(earlier, dynamic_string(user, entry)))
            earlier = earlier->l_prev;
        if (!earlier)
            return true;
    }
    return false;
}

/* Modules are listed in the order of loading, so this is the one that brought `module` in. */
static const struct link_map *first_user(const struct link_map *module)
{
    const struct link_map *first = NULL;
    for (const struct link_map *user = module->l_prev; user; user = user->l_prev)
        if (needs(user, module))
            first = user;
    return first;
}

bool trk_is_linked_into_program(void)
{
    const struct link_map *module = own_module();
    while (module && module->l_prev)
        module = first_user(module);
    return module && !module->l_name[0]; /* the first module of a dlmopen namespace has a name */
}

static void *look_up(void *module, const char *symbol)
{
    void *address = dlsym(module, symbol);
    if (!address)
        dlerror();
    return address;
}

/* Naming dlopen would make the linker warn about every static program. */
static void *open_module(const char *path)
{
    void *(*open)(const char *, int) = look_up(RTLD_DEFAULT, "dlopen");
    return open ? open(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

static int note_recorder(struct dl_phdr_info *module, size_t size, void *path)
{
    (void)size;
    *(const char **)path = module->dlpi_name;
    return strcmp(basename(module->dlpi_name), WIRE_RECORDER_FILE) == 0;
}

bool trk_has_recorder(void)
{
    const char *path;
    return dl_iterate_phdr(note_recorder, &path);
}

wire_recorder_entry *trk_find_recorder(void)
{
    if (trk_is_static_program())
        return NULL;
    wire_recorder_entry *entry = look_up(RTLD_DEFAULT, WIRE_RECORDER_SYMBOL);
    const char *path;
    if (entry || !dl_iterate_phdr(note_recorder, &path))
        return entry;
    return trk_load_recorder(path);
}

wire_recorder_entry *trk_load_recorder(const char *path)
{
    void *module = open_module(path);
    wire_recorder_entry *entry = module ? dlsym(module, WIRE_RECORDER_SYMBOL) : NULL;
    if (!entry) {
        const char *reason = dlerror();
        trk_complain("cannot load the recorder", reason ? reason : path);
    }
    return entry;
}
