/* Grows the arrays of cells. */
#include "table/cells.h"

#include "api/hash.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *trk_pages_map(size_t bytes)
{
    long pages =
        syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    return pages == -1 ? NULL : (void *)pages;
}

void trk_pages_unmap(void *pages, size_t bytes)
{
    syscall(SYS_munmap, pages, bytes);
}

/*
 * Generations start somewhere in the first quarter of their range, so that garbage, a weak handle
 * or a handle of another copy of the library is not taken for one of these.
 */
static uint64_t generation_zero(const struct cells *cells)
{
    return hash_number((uintptr_t)cells) >> 2 & ~INDEX_MASK;
}

void *trk_cell_take(struct cells *cells, size_t size)
{
    struct cell *cell = cells->free;
    if (cell) {
        cells->free = cell->next_free;
        return cell;
    }
    if (cells->count > INDEX_MASK)
        return NULL;
    char **chunk = &cells->chunks[cells->count >> CHUNK_BITS];
    if (!*chunk)
        STORE(*chunk, trk_pages_map(CHUNK_CELLS * size));
    if (!*chunk)
        return NULL;
    cell = (struct cell *)(*chunk + cells->count % CHUNK_CELLS * size);
    STORE(cell->bits, generation_zero(cells) | (cells->count ^ INDEX_MASK));
    cells->count++;
    return cell;
}

bool trk_cell_was_open(struct cells *cells, size_t size, uint64_t bits)
{
    struct cell *cell = cell_at(cells, size, bits);
    uint64_t generation = bits & ~INDEX_MASK;
    return cell && generation > generation_zero(cells) && generation <= LOAD(cell->bits);
}
