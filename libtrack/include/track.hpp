/*
 * libtrack for C++11: handles that release themselves, scopes, and exact intrusive pointers.
 *
 * Nothing here throws, and each call is as safe on threads, in signal handlers and after fork as
 * the one in track.h that it makes. As with std::shared_ptr, threads may use their own copies of a
 * handle freely, but must not change one that another thread is using.
 */
#ifndef TRACK_HPP
#define TRACK_HPP

#include "track.h"

/* Inlined even at -O0, so that `track run --caller-only` names the caller's line. */
#define TRACK_METHOD_ __attribute__((__always_inline__)) inline

namespace track
{

/* Owns one strong reference. A copy takes another; a move hands this one over. */
template <class T = void>
class handle
{
public:
    constexpr handle() noexcept : raw_{0} {}
    /* Takes over a reference, such as the result of track_acquire. */
    explicit handle(track_handle owned) noexcept : raw_(owned) {}
    TRACK_METHOD_ handle(const handle &other) noexcept : raw_(track_copy(other.raw_)) {}
    handle(handle &&other) noexcept : raw_(other.detach()) {}
    TRACK_METHOD_ ~handle() { reset(); }

    TRACK_METHOD_ handle &operator=(const handle &other) noexcept
    {
        if (this != &other)
            reset(track_copy(other.raw_));
        return *this;
    }

    TRACK_METHOD_ handle &operator=(handle &&other) noexcept
    {
        reset(other.detach());
        return *this;
    }

    TRACK_METHOD_ void reset(track_handle owned = track_handle()) noexcept
    {
        track_handle old = raw_;
        raw_ = owned;
        if (old.bits)
            track_release(old);
    }

    /* Gives up the reference without releasing it. */
    track_handle detach() noexcept
    {
        track_handle owned = raw_;
        raw_ = track_handle();
        return owned;
    }

    /* Binds the reference and gives it up: track_release_owner now releases it. None on failure. */
    TRACK_METHOD_ track_handle give_to(const void *owner) noexcept
    {
        return owner && track_bind(raw_, owner) == TRACK_OK ? detach() : track_handle();
    }

    void swap(handle &other) noexcept
    {
        track_handle mine = raw_;
        raw_ = other.raw_;
        other.raw_ = mine;
    }

    /* For the C calls. The reference stays owned by this. */
    track_handle raw() const noexcept { return raw_; }
    /* Whether it has a reference, ready or not. */
    explicit operator bool() const noexcept { return raw_.bits != 0; }

    TRACK_METHOD_ T *get() const noexcept { return static_cast<T *>(track_get(raw_)); }
    TRACK_METHOD_ T *operator->() const noexcept { return get(); }
    template <class Complete = T>
    TRACK_METHOD_ Complete &operator*() const noexcept
    {
        return *get();
    }

    TRACK_METHOD_ track_state state() const noexcept { return track_poll(raw_); }
    TRACK_METHOD_ bool ready() const noexcept { return state() == TRACK_STATE_READY; }
    TRACK_METHOD_ track_status wait(int milliseconds = -1) const noexcept
    {
        return track_wait(raw_, milliseconds);
    }

private:
    track_handle raw_;
};

template <class T>
void swap(handle<T> &a, handle<T> &b) noexcept
{
    a.swap(b);
}

/* Keeps nothing alive. */
template <class T = void>
class weak
{
public:
    constexpr weak() noexcept : raw_{0} {}
    explicit weak(track_weak raw_weak) noexcept : raw_(raw_weak) {}
    TRACK_METHOD_ weak(const handle<T> &strong) noexcept : raw_(track_downgrade(strong.raw())) {}

    /* Empty once the resource has been unloaded. */
    TRACK_METHOD_ handle<T> lock() const noexcept { return handle<T>(track_upgrade(raw_)); }
    track_weak raw() const noexcept { return raw_; }

private:
    track_weak raw_;
};

template <class T = void>
TRACK_METHOD_ handle<T> acquire(track_table *table, const char *key)
{
    return handle<T>(track_acquire(table, key));
}

template <class T = void>
TRACK_METHOD_ handle<T> prefetch(track_table *table, const char *key, unsigned priority)
{
    return handle<T>(track_prefetch(table, key, priority));
}

template <class T>
TRACK_METHOD_ handle<T> adopt(track_table *table, const char *key, T *data,
                              size_t bytes = sizeof(T))
{
    return handle<T>(track_adopt(table, key, data, bytes));
}

/*
 * Makes an existing intrusive pointer exact. Pass its raw pointer member, whose address is the
 * holder; null pointers are skipped. `Counted` is the class whose address track_create was given,
 * so that pointers to its derived classes name the same object.
 */
template <class Counted>
struct intrusive {
    /* After the increment. */
    template <class T>
    TRACK_METHOD_ static void took(T *const &member) noexcept
    {
        if (member)
            track_ref(static_cast<const Counted *>(member), &member);
    }

    /* Before the decrement. */
    template <class T>
    TRACK_METHOD_ static void dropping(T *const &member) noexcept
    {
        if (member)
            track_unref(static_cast<const Counted *>(member), &member);
    }

    /* After `to` has been given the reference that `from` had. */
    template <class From, class To>
    TRACK_METHOD_ static void moved(From *const &from, To *const &to) noexcept
    {
        if (to)
            track_move(static_cast<const Counted *>(to), &from, &to);
    }

    /* After the two have been exchanged. */
    template <class T>
    TRACK_METHOD_ static void swapped(T *const &a, T *const &b) noexcept
    {
        if (a != b) {
            moved(a, b);
            moved(b, a);
        }
    }
};

/* The paired annotations, each from its construction to the end of its block, on one thread. */

struct scope_ {
    scope_() = default;
    scope_(const scope_ &) = delete;
    scope_ &operator=(const scope_ &) = delete;
};

struct tag_scope : scope_ {
    TRACK_METHOD_ explicit tag_scope(const char *tag) noexcept { track_tag_push(tag); }
    TRACK_METHOD_ ~tag_scope() { track_tag_pop(); }
};

struct parent_scope : scope_ {
    TRACK_METHOD_ explicit parent_scope(const void *parent) noexcept { track_parent_push(parent); }
    TRACK_METHOD_ ~parent_scope() { track_parent_pop(); }
};

struct keep_scope : scope_ {
    TRACK_METHOD_ keep_scope() noexcept { track_keep_begin(); }
    TRACK_METHOD_ ~keep_scope() { track_keep_end(); }
};

struct loading_scope : scope_ {
    TRACK_METHOD_ loading_scope() noexcept { track_loading_begin(); }
    TRACK_METHOD_ ~loading_scope() { track_loading_end(); }
};

} // namespace track

#endif
