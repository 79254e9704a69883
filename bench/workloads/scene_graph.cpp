// Updates a scene graph for so many frames: many short-lived shared_ptr and strings, in deep
// stacks.
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

constexpr int DEPTH = 10;

struct Transform {
    float cells[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
};

struct DrawCall {
    std::string path;
    std::shared_ptr<Transform> world;
};

struct Frame {
    std::vector<std::shared_ptr<DrawCall>> calls;
    std::unordered_map<std::string, int> batches;
};

std::shared_ptr<Transform> combine(const Transform &outer, const Transform &inner)
{
    auto product = std::make_shared<Transform>();
    for (int cell = 0; cell < 16; cell++) {
        product->cells[cell] = 0;
        for (int k = 0; k < 4; k++)
            product->cells[cell] += outer.cells[cell / 4 * 4 + k] * inner.cells[k * 4 + cell % 4];
    }
    return product;
}

struct Node {
    std::string name, material;
    Transform local;
    std::vector<std::shared_ptr<Node>> children;
    std::function<void(Node &, Frame &, const DrawCall &)> update;
};

void update_group(Node &node, Frame &frame, const DrawCall &parent)
{
    const DrawCall own = {parent.path + "/" + node.name, combine(*parent.world, node.local)};
    for (const auto &child : node.children)
        child->update(*child, frame, own);
}

void update_mesh(Node &node, Frame &frame, const DrawCall &parent)
{
    frame.calls.push_back(std::make_shared<DrawCall>(
        DrawCall{parent.path + "/" + node.name, combine(*parent.world, node.local)}));
    frame.batches["materials/" + node.material + ".shader"]++;
}

std::shared_ptr<Node> build(int depth, int number)
{
    auto node = std::make_shared<Node>();
    node->name = "node" + std::to_string(number);
    node->material = "surface" + std::to_string(number % 37);
    node->update = depth == 0 ? update_mesh : update_group;
    for (int i = 0; depth > 0 && i < 2; i++)
        node->children.push_back(build(depth - 1 - (depth > 1 && number % 5 == i), number * 2 + i));
    return node;
}

} // namespace

int main(int argc, char **argv)
{
    const long frames = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
    const std::shared_ptr<Node> root = build(DEPTH, 1);
    size_t drawn = 0;
    for (long i = 0; i < frames; i++) {
        Frame frame;
        root->update(*root, frame, DrawCall{"scene", std::make_shared<Transform>()});
        drawn += frame.calls.size() + frame.batches.size();
    }
    std::printf("%zu\n", drawn);
    return frames < 1;
}
