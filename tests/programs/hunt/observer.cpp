// A subscriber whose lambda lies inside a template's block, and keeps what keeps that block.
#include <memory>
#include <utility>
#include <vector>

struct Observer {
    virtual ~Observer() = default;
    virtual void next(int value) = 0;
};

template <class Function>
struct Calling : Observer {
    explicit Calling(Function given) : function(std::move(given)) {}
    void next(int value) override { function(value); }
    Function function;
};

struct Subject {
    template <class Function>
    void subscribe(Function function)
    {
        observers.push_back(std::make_shared<Calling<Function>>(std::move(function)));
    }
    std::vector<std::shared_ptr<Observer>> observers;
    int sum = 0;
};

__attribute__((noinline)) static int play(int round)
{
    auto subject = std::make_shared<Subject>();
    subject->subscribe([subject](int value) { subject->sum += value; }); // GUILTY
    subject->observers.front()->next(round);
    return subject->sum;
}

int main()
{
    int sum = 0;
    for (int round = 0; round < 20; round++)
        sum += play(round);
    return sum == 0;
}
