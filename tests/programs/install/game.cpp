// A program of an outside project, which leaks or fails when it is asked to.
#include <track.hpp>

#include <cstring>

int main(int argc, char **argv)
{
    const char *wish = argc > 1 ? argv[1] : "";
    track_table_desc desc = {};
    desc.size = sizeof desc;
    desc.type = "Mesh";
    track_table *meshes = track_table_new(&desc);
    {
        track::handle<int> cube = track::adopt(meshes, "cube", &argc);
        if (std::strcmp(wish, "leak;a mesh") == 0)
            track::handle<int>(cube).detach(); // the leak
    }
    track_table_free(meshes);
    return std::strcmp(wish, "fail") == 0;
}
