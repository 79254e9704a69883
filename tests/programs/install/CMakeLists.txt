# An outside project, as docs/installing.md describes one.
cmake_minimum_required(VERSION 3.16)
project(game CXX)
find_package(track 0.1 REQUIRED)

add_executable(game game.cpp)
target_link_libraries(game PRIVATE track::track)
add_executable(static_game game.cpp)
target_link_libraries(static_game PRIVATE track::static)

enable_testing()
track_add_test(NAME clean COMMAND game)
track_add_test(NAME leaky COMMAND game "leak;a mesh")
track_add_test(NAME static/leaky COMMAND static_game "leak;a mesh")
track_add_test(NAME forgiven COMMAND game "leak;a mesh" POLICY policy.json OPTIONS --format json)
track_add_test(NAME failing COMMAND game fail)
