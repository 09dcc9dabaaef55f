cmake_minimum_required(VERSION 4.4)
project(dispatcher C)
set(CMAKE_C_STANDARD 23)

find_package(accel 0.1 CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_executable(dispatcher dispatcher.c)
target_link_libraries(dispatcher PRIVATE accel::accel Threads::Threads)

add_executable(host host.c)
target_link_libraries(host PRIVATE accel::static)
