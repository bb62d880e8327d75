cmake_minimum_required(VERSION 3.20)
project(predict LANGUAGES CXX)

find_package(bplda REQUIRED)
add_executable(predict predict.cpp)
target_compile_features(predict PRIVATE cxx_std_17)
target_link_libraries(predict PRIVATE bplda::bplda)  # or bplda::bplda_static
