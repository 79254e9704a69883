// Valid C++11. Checks the handles of track.hpp, with tracking on and off.
#include <track.hpp>

#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <utility>
#include <vector>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

namespace
{

struct mesh {
    int vertices;
};

using mesh_handle = track::handle<mesh>;

static_assert(sizeof(mesh_handle) == sizeof(track_handle), "a handle costs no more in C++");
static_assert(std::is_nothrow_move_constructible<mesh_handle>::value, "vectors must not copy");

void fail(const char *condition)
{
    std::fprintf(stderr, "failed: %s\n", condition);
    std::exit(1);
}

size_t references(track_table *table)
{
    track_table_info info = track_table_info();
    info.size = sizeof info;
    track_table_inspect(table, &info);
    return info.references;
}

void copy_and_move(track_table *table)
{
    mesh_handle cube = track::acquire<mesh>(table, "cube");
    CHECK(cube.wait() == TRACK_OK && cube.ready() && cube->vertices == 8 && (*cube).vertices == 8);
    std::vector<mesh_handle> copies(3, cube);
    copies.reserve(100);
    CHECK(references(table) == 4);
    copies[0] = copies[1];
    copies[1] = std::move(copies[2]);
    CHECK(references(table) == 3 && !copies[2]);
    swap(copies[1], copies[2]);
    CHECK(!copies[1] && copies[2].get() == cube.get());
    CHECK(copies[0].give_to(&copies).bits && !copies[0] && track_release_owner(&copies) == 1);
}

void weak_handles(track_table *table)
{
    track::weak<mesh> weak = track::adopt(table, "ball", new mesh{100});
    CHECK(references(table) == 0 && weak.lock()->vertices == 100);
    track_table_drain(table);
    CHECK(!weak.lock() && !track::weak<mesh>().lock());
}

} // namespace

int main()
{
    track::tag_scope tag("meshes");
    track::keep_scope keep;
    track::loading_scope loading;
    track::parent_scope parent(nullptr);

    track_table_desc desc = track_table_desc();
    desc.size = sizeof desc;
    desc.load = [](track_handle load, const char *, void *) {
        track_publish(load, new mesh{8}, sizeof(mesh));
    };
    desc.unload = [](void *data, void *) { delete static_cast<mesh *>(data); };
    track_table *table = track_table_new(&desc);
    copy_and_move(table);
    weak_handles(table);
    CHECK(track::prefetch(table, "cone", 1).get() != nullptr);
    CHECK(references(table) == 0);
    ::track_table_free(table);
    ::track_unref(&desc, nullptr);
    ::track_keep(::track_id("Mesh", 1));
}
