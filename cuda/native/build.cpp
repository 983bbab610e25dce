/* native_build, which the build runs: makes a variant's cubin from its stored schedule, and a
 * listing of its instructions. */
#include "cuda/native/cubin.h"
#include "cuda/native/files.h"
#include "cuda/native/listing.h"

#include <iostream>

namespace
{

void build(const std::string &name, const std::string &schedule_path, const std::string &output)
{
    using namespace native;
    variant shape = find_variant(name);
    graph nodes = build_graph(shape);
    std::optional<program> kernel =
        build_program(shape, nodes, load_schedule(schedule_path, nodes));
    if (!kernel)
        throw std::runtime_error(schedule_path + " needs more registers than a thread has");
    write_file(output, pack_cubin(shape.entry(), *kernel));
    std::string listing;
    for (const instruction &in : kernel->code)
        listing += describe(in) + '\n';
    write_file(output + ".txt", listing);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        if (argc != 4)
            throw std::runtime_error("usage: native_build VARIANT SCHEDULE OUTPUT");
        build(argv[1], argv[2], argv[3]);
        return 0;
    } catch (const std::exception &failure) {
        std::cerr << "native_build: " << failure.what() << '\n';
        return 1;
    }
}
