/* native_search, which a developer runs: looks for a quick schedule. See docs/machine-code.md. */
#include "cuda/native/anneal.h"
#include "cuda/native/cubin.h"
#include "cuda/native/files.h"
#include "cuda/native/gpu.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <future>
#include <sched.h>

namespace
{

using namespace native;

constexpr char usage[] = "usage: native_search VARIANT SECONDS OUTPUT [--on-card]";

/* Above the first temperature nothing settles, and below the last nothing moves. */
constexpr float first_temperature = 0.21F, last_temperature = 0.07F;

/* After each round but the last few, the slower half of the schedules is replaced by the quicker.
 * Those few leave different schedules for the card to choose from. */
constexpr int rounds = 50, rounds_apart = 5;

struct candidate {
    schedule plan;
    int clocks = 0;    /* of a turn, in the model */
    bool fits = false; /* the registers */
};

candidate anneal(const variant &shape, const graph &nodes, const schedule &start, float temperature,
                 double seconds, uint64_t seed)
{
    annealer search(nodes, start, seed);
    auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    do
        search.run(1000, temperature);
    while (std::chrono::steady_clock::now() < end);
    const timeline &loop = search.result();
    return {loop.current(), loop.clocks(), build_program(shape, nodes, loop.current()).has_value()};
}

/* Returns a candidate for each core that it may use, the quickest first, and those that do not fit
 * last. */
std::vector<candidate> search_model(const variant &shape, const graph &nodes, double seconds)
{
    cpu_set_t cores = {};
    sched_getaffinity(0, sizeof cores, &cores);
    std::vector<candidate> all(size_t(std::max(CPU_COUNT(&cores), 1)),
                               {first_schedule(nodes), 0, false});
    uint64_t seed = 0;
    for (int round = 0; round < rounds; round++) {
        float temperature = first_temperature * std::pow(last_temperature / first_temperature,
                                                         float(round) / (rounds - 1));
        size_t parents = round < rounds - rounds_apart ? (all.size() + 1) / 2 : all.size();
        std::vector<std::future<candidate>> runs(all.size());
        for (size_t i = 0; i < all.size(); i++)
            runs[i] = std::async(std::launch::async, anneal, shape, std::cref(nodes),
                                 all[i % parents].plan, temperature, seconds / rounds, seed++);
        for (size_t i = 0; i < all.size(); i++)
            all[i] = runs[i].get();
        std::sort(all.begin(), all.end(), [](const candidate &x, const candidate &y) {
            return std::pair(!x.fits, x.clocks) < std::pair(!y.fits, y.clocks);
        });
        if (round % 10 == 9)
            printf("round %d of %d: %d clocks a turn\n", round + 1, rounds, all[0].clocks);
    }
    while (!all.empty() && !all.back().fits)
        all.pop_back();
    if (all.empty())
        throw std::runtime_error("no schedule fits the registers; search for longer");
    return all;
}

struct timing {
    double hashrate;
    uint64_t hits; /* the same for every schedule of a variant, as the work is the same */
};

/* A launch takes a fifth of a second, and gives about 512 hits, which are counted and not stored.
 */
timing time_on_card(gpu &card, const variant &shape, const program &code)
{
    static launch_memory memory;
    for (uint32_t i = 0; i < KERNEL_MAX_VERSIONS; i++)
        memory.table.rows[i].state[0] = i;
    kernel_arguments arguments = {};
    arguments.version_count = shape.max_versions;
    arguments.nonce_count = (uint64_t{1} << 32) / shape.max_versions;
    arguments.threshold = 511;
    auto blocks = uint32_t(arguments.nonce_count / shape.threads / shape.nonces_per_thread);
    CUfunction kernel = card.load(pack_cubin(shape.entry(), code), shape.entry());

    /* The first launch may wait for the module, or for the card's clock to rise. */
    card.run(kernel, blocks, shape.threads, arguments, memory);
    memory.counters = {};
    double seconds = card.run(kernel, blocks, shape.threads, arguments, memory);
    return {double(memory.counters.hashes) / seconds, memory.counters.hits};
}

/* The model knows one warp in the loop. The card also counts the change from one to the other. */
const candidate &choose_on_card(const variant &shape, const graph &nodes,
                                const std::vector<candidate> &all, gpu &card)
{
    std::vector<timing> results;
    size_t best = 0;
    for (const candidate &each : all) {
        timing result = results.emplace_back(
            time_on_card(card, shape, build_program(shape, nodes, each.plan).value()));
        printf("%d clocks in the model: %.3f GH/s\n", each.clocks, result.hashrate / 1e9);
        if (result.hits != results[0].hits)
            throw std::runtime_error("two schedules give different hits, so a latency is wrong");
        best = result.hashrate > results[best].hashrate ? results.size() - 1 : best;
    }
    return all[best];
}

/* What can fail at once is tried first, and the model's choice is kept if the card fails later. */
void search(const variant &shape, double seconds, const char *output, bool uses_card)
{
    std::optional<gpu> card;
    if (uses_card)
        card.emplace();
    graph nodes = build_graph(shape);
    std::vector<candidate> all = search_model(shape, nodes, seconds);
    write_file(output, format_schedule(nodes, all[0].plan));
    if (card)
        write_file(output, format_schedule(nodes, choose_on_card(shape, nodes, all, *card).plan));
}

} // namespace

int main(int argc, char **argv)
{
    try {
        char *rest = nullptr;
        bool uses_card = argc == 5 && strcmp(argv[4], "--on-card") == 0;
        double seconds = strtod(argc == 4 || uses_card ? argv[2] : "", &rest);
        if (!(seconds > 0) || *rest)
            throw std::runtime_error(usage);
        setvbuf(stdout, nullptr, _IOLBF, 0);
        search(find_variant(argv[1]), seconds, argv[3], uses_card);
        return 0;
    } catch (const std::exception &failure) {
        fprintf(stderr, "native_search: %s\n", failure.what());
        return 1;
    }
}
