/* An intrusive pointer that passes no holder. Its name does not give it away. */
#ifndef BLAME_POINTER_HPP
#define BLAME_POINTER_HPP

#include "runtime.h"

#include <vector>

class Counted
{
public:
    explicit Counted(asset *target) : target_(asset_retain(target)) {}
    Counted(const Counted &other) : target_(asset_retain(other.target_)) {}
    Counted(Counted &&other) noexcept : target_(other.target_) { other.target_ = nullptr; }
    Counted &operator=(const Counted &) = delete;
    void forget() { target_ = nullptr; }

    ~Counted()
    {
        if (target_)
            asset_release(target_);
    }

private:
    asset *target_;
};

#endif
