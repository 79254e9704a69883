// A smart pointer that cannot be moved, so that a growing vector copies it. With an argument, a
// queue that is never emptied keeps some meshes. ANNOTATED names the holders.
#include <vector>

#ifdef ANNOTATED
#include <track.h>
#define NOTE(call) call
#else
#define NOTE(call)
#endif

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

struct Counted {
    virtual ~Counted() = default;
    int references = 0;
};

struct Mesh : Counted {
    char vertices[256] = {};
};

APART void intrusive_ptr_add_ref(Counted *object)
{
    object->references++;
}

APART void intrusive_ptr_release(Counted *object)
{
    if (--object->references == 0)
        delete object;
}

template <typename T>
class RefPtr
{
public:
    explicit RefPtr(T *target) : object(target)
    {
        NOTE(track_ref(object, this));
        intrusive_ptr_add_ref(object);
    }
    RefPtr(const RefPtr &other) : object(other.object)
    {
        NOTE(track_ref(object, this));
        intrusive_ptr_add_ref(object);
    }
    RefPtr &operator=(const RefPtr &) = delete;
    ~RefPtr()
    {
        NOTE(track_unref(object, this));
        intrusive_ptr_release(object);
    }

private:
    T *object;
};

using Meshes = std::vector<RefPtr<Mesh>>;

APART static void upload(Meshes &pending, const RefPtr<Mesh> &mesh, bool is_slow)
{
    pending.push_back(mesh);
    pending.pop_back();
    if (is_slow)
        pending.push_back(mesh); // leak: queue
}

int main(int argc, char **)
{
    auto *pending = new Meshes;
    for (int level = 0; level < 30; level++) {
        Meshes scene;
        for (int i = 0; i < 10; i++) {
            RefPtr<Mesh> mesh(new Mesh);
            scene.push_back(mesh);
            scene.push_back(mesh);
            upload(*pending, mesh, i == 4);
        }
    }
    static Meshes *volatile kept;
    if (argc > 1)
        kept = pending;
    else
        delete pending;
    return kept && kept->empty();
}
