// Keeps one tagged object in each kind of holder that the standard library has.
#include <any>
#include <array>
#include <deque>
#include <forward_list>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

template <int number>
struct Item {
    std::vector<char> bytes = std::vector<char>(1000 + number);
};

template <int number>
using Shared = std::shared_ptr<Item<number>>;

template <int number>
static Shared<number> shared()
{
    return std::make_shared<Item<number>>();
}

template <class T>
class Ref
{
public:
    explicit Ref(T *object = nullptr) : object_(object) {}
    Ref(const Ref &) = delete;
    Ref &operator=(Ref &&other) noexcept
    {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() { delete object_; }

private:
    T *object_;
};

template <class T>
class NoDestructor
{
public:
    NoDestructor() { new (bytes_) T; }
    T *operator->() { return reinterpret_cast<T *>(bytes_); }

private:
    alignas(T) char bytes_[sizeof(T)];
};

namespace game
{

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const = 0;
    Shared<20> outline = shared<20>();
};

struct Named {
    virtual ~Named() = default;
    std::string name = std::string(100, 'n');
};

class Square : public Named, public Shape
{
    int sides() const override { return 4; }
    Shared<21> fill = shared<21>();
};

struct Subscription {
    int id;
    std::function<void()> handler;
};

struct Node {
    std::vector<std::unique_ptr<Node>> children;
    Node *parent = nullptr;
};

struct Holders {
    std::vector<Shared<1>> vector;
    std::deque<Shared<2>> deque;
    std::list<Shared<3>> list;
    std::forward_list<Shared<4>> forward_list;
    std::map<std::string, Shared<5>> map;
    std::set<Shared<6>> set;
    std::unordered_map<int, std::vector<Subscription>> topics;
    std::optional<Shared<8>> optional;
    std::variant<int, std::string, Shared<9>> variant;
    std::unique_ptr<Item<10>> unique;
    Shared<11> adopted;
    std::array<Shared<12>, 3> array;
    std::pair<int, Shared<13>> pair;
    std::tuple<int, Shared<14>> tuple;
    std::function<void()> small;
    std::any any;
    std::map<Shared<17>, int> by_key;
    Ref<Item<18>> ref;
    std::vector<std::unique_ptr<Shape>> shapes;
    std::unique_ptr<Item<22>[]> items;
    Item<23> *raw;
    Item<25> *raw_items;
    Node scene;
};

} // namespace game

// These come first and are nearest, but own nothing.
std::weak_ptr<Item<1>> a_weak;
Item<3> *a_raw;
std::list<Shared<3>>::iterator a_iterator;
std::vector<Shared<5>> a_cleared;
std::optional<Shared<11>> a_reset;
Shared<2> b_second_owner;
std::weak_ptr<Item<24>> expired;

NoDestructor<std::vector<Item<23> *>> a_drained;
NoDestructor<std::vector<Shared<26>>> lasting;

static game::Holders &holders()
{
    static game::Holders all;
    return all;
}

static void grow(game::Node &node, int depth)
{
    for (int i = 0; i < 2 && depth; i++) {
        node.children.push_back(std::make_unique<game::Node>());
        node.children.back()->parent = &node;
        grow(*node.children.back(), depth - 1);
    }
}

int main() // NOLINT(bugprone-exception-escape): that would fail the test, as it should
{
    game::Holders &all = holders();
    for (int i = 0; i < 100; i++) {
        all.vector.push_back(shared<1>());
        all.deque.push_back(shared<2>());
        all.list.push_back(shared<3>());
        all.forward_list.push_front(shared<4>());
        all.map[std::to_string(i)] = shared<5>();
        all.set.insert(shared<6>());
        all.topics[i % 10].push_back(
            {i, [bar = shared<7>(), i] { bar->bytes[0] = char(i); }}); // LARGE
        all.shapes.emplace_back(new game::Square);
    }
    all.optional = shared<8>();
    all.variant = shared<9>();
    all.unique.reset(new Item<10>);
    all.adopted.reset(new Item<11>);
    all.array[2] = shared<12>();
    all.pair.second = shared<13>();
    std::get<1>(all.tuple) = shared<14>();
    all.small = [item = new Item<15>] { delete item; }; // SMALL
    all.any = shared<16>();
    all.by_key[shared<17>()] = 1;
    all.ref = Ref<Item<18>>(new Item<18>);
    all.items = std::make_unique<Item<22>[]>(5);
    all.raw = new Item<23>;
    all.raw_items = new Item<25>[4];
    grow(all.scene, 3);

    a_weak = all.vector[0];
    a_raw = all.list.front().get();
    a_iterator = all.list.begin();
    a_cleared.assign(3, all.map["7"]);
    a_cleared.clear();
    a_reset = all.adopted;
    a_reset.reset();
    b_second_owner = all.deque[50];
    expired = shared<24>();
    a_drained->push_back(all.raw);
    a_drained->pop_back();
    lasting->push_back(shared<26>());
}
