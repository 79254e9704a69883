/* A leak beneath a smart pointer, a standard container and a helper. With an argument, no holders.
 */
#include <track.h>

#include <vector>

namespace
{

bool with_holders;

struct Texture {
    int count = 0;
    Texture() { track_create(this, "Texture", nullptr, 100); }
    ~Texture() { track_destroy(this); }
    Texture(const Texture &) = delete;
    Texture &operator=(const Texture &) = delete;
};

template <class T>
class Link
{
public:
    explicit Link(T *target) : target_(target) { take(); }
    Link(const Link &other) : target_(other.target_) { take(); }
    Link &operator=(const Link &) = delete;

    ~Link()
    {
        track_unref(target_, with_holders ? this : nullptr);
        if (--target_->count == 0)
            delete target_;
    }

private:
    void take()
    {
        target_->count++;
        track_ref(target_, with_holders ? this : nullptr);
    }

    T *target_;
};

struct Widget {
    std::vector<Link<Texture>> images;
    Widget() { images.reserve(4); }
    void add(const Link<Texture> &image) { images.push_back(image); }
};

void show_tooltip(const Link<Texture> &image, bool is_closed)
{
    auto *tooltip = new Widget;
    tooltip->add(image); /* guilty */
    if (is_closed)
        delete tooltip;
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

void show_panel(const Link<Texture> &image, int copies)
{
    Widget panel;
    for (int i = 0; i < copies; i++)
        panel.add(image);
}

} // namespace

int main(int argc, char ** /*argv*/)
{
    with_holders = argc == 1;
    for (int i = 0; i < 30; i++) {
        Link<Texture> image(new Texture);
        show_panel(image, i % 4);
        if (i % 3)
            show_tooltip(image, i % 10 != 1);
    }
}
