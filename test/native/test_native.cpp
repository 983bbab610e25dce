/* The machine code that is shipped, checked from its bits: for hazards, and with the kernel's cases
 * in an interpreter. Faults are planted in it to show that each check can fail. */
#include "cuda/native/encoding.h"
#include "test/native/hazards.h"
#include "test/native/interpreter.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

extern "C" {
#include "test/harness/unit.h"
#include "test/kernel/cases.h"
}

namespace
{

using namespace sass;

const kernel_variant *variant;
module shipped;
std::vector<instruction> code;

void run(const std::vector<instruction> &instructions, trial &launch)
{
    trial_place(&launch, reinterpret_cast<uintptr_t>(&launch));
    interpret(instructions, {kernel_grid(variant, launch.arguments.nonce_count), variant->threads,
                             &launch.arguments, sizeof launch.arguments, &launch, sizeof launch});
}

module with_field(size_t index, unsigned first, unsigned count, uint64_t value)
{
    module changed = shipped;
    uint64_t &word = changed.code.at(index)[first / 64];
    word = (word & ~(((uint64_t{1} << count) - 1) << first % 64)) | value << first % 64;
    return changed;
}

bool is_faulted(const module &kernel, const char *fault)
{
    std::vector<std::string> faults = find_hazards(kernel);
    return std::any_of(faults.begin(), faults.end(),
                       [&](const std::string &each) { return strstr(each.c_str(), fault); });
}

/* Returns up to `most` instructions that are `wanted`, spread evenly. Fails if there is none. */
template <class predicate> std::vector<size_t> sample(size_t most, predicate wanted)
{
    std::vector<size_t> all, chosen;
    for (size_t index = 0; index + 1 < code.size(); index++)
        if (wanted(code[index], code[index + 1]))
            all.push_back(index);
    assert_false(all.empty());
    for (size_t i = 0; i < std::min(most, all.size()); i++)
        chosen.push_back(all[i * all.size() / std::min(most, all.size())]);
    return chosen;
}

void test_no_path_has_a_hazard(void **)
{
    for (const std::string &fault : find_hazards(shipped))
        fail_msg("%s", fault.c_str());
}

/* No pipe is busy for more than four clocks, so a longer stall waits for a result. */
void test_a_stall_that_is_one_clock_short_is_found(void **)
{
    for (size_t index : sample(20, [](const instruction &in, const instruction &next) {
             return in.stall > 4 && in.runs_on != pipe::BRANCH && !next.wait_mask;
         }))
        assert_true(is_faulted(with_field(index, 105, 4, code[index].stall - 1), "too soon"));
}

void test_a_result_that_the_next_instruction_reads_is_found(void **)
{
    for (size_t index : sample(20, [](const instruction &in, const instruction &next) {
             return in.op == operation::IADD3 && in.stall == 1 && next.op == operation::VIADD;
         }))
        assert_true(
            is_faulted(with_field(index + 1, 24, 8, code[index].result.first), "read too soon"));
}

void test_a_result_that_is_read_at_the_top_of_the_next_turn_is_found(void **)
{
    size_t branch = sample(1, [](const instruction &in, const instruction &) {
        return in.op == operation::BRA && in.sources[input_predicate].width;
    })[0];
    /* The loop begins by comparing its counter, and a CLMAD takes longer than a branch. */
    module changed = with_field(branch, 105, 4, 5);
    size_t product = sample(
        1, [](const instruction &in, const instruction &) { return in.op == operation::CLMAD; })[0];
    changed.code[branch - 1] =
        with_field(product, 16, 8, code[code[branch].modifier].sources[0].first).code[product];
    std::string fault = "instruction " + std::to_string(branch - 1) + ": its result is read too";
    assert_true(is_faulted(changed, fault.c_str()));
}

void test_a_missing_wait_for_memory_is_found(void **)
{
    for (size_t index : sample(20, [](const instruction &in, const instruction &) {
             return in.wait_mask && in.runs_on != pipe::BRANCH;
         }))
        assert_true(is_faulted(with_field(index, 116, 6, 0), "before it is awaited"));
}

void test_a_result_that_fp64_would_overwrite_is_found(void **)
{
    for (size_t index : sample(5, [](const instruction &in, const instruction &next) {
             return in.op == operation::CLMAD && in.stall == 1 && next.op == operation::IADD3;
         }))
        assert_true(is_faulted(with_field(index + 1, 16, 8, code[index].result.first),
                               "overwritten too soon"));
}

void test_a_stale_register_in_the_reuse_cache_is_found(void **)
{
    for (size_t index : sample(5, [](const instruction &in, const instruction &) {
             return in.reuse_mask & 1 && in.op != operation::CLMAD;
         }))
        assert_true(is_faulted(with_field(index, 16, 8, code[index].sources[0].first), "cache"));
}

void test_a_register_that_the_module_does_not_ask_for_is_found(void **)
{
    assert_true(is_faulted({shipped.code, shipped.register_count - 1}, "beyond"));
}

/* Returns a warp's hits, where one hash in two is one; or nothing, if the code cannot be run. */
std::vector<uint64_t> hits_of(const module &kernel)
{
    static trial launch;
    uint8_t header[80];
    uint64_t seed = 1;
    unit_random_bytes(&seed, header, sizeof header);
    const uint32_t versions[] = {1, 2, 3};
    launch.counters = {};
    launch.arguments = {};
    launch.arguments.nonce_count = 32;
    launch.arguments.threshold = UINT32_MAX / 2;
    launch.arguments.hit_capacity = TRIAL_MAX_HITS;
    kernel_prepare(&launch.arguments, &launch.table, header, versions,
                   std::min(3U, variant->max_versions));
    try {
        run(decode(kernel.code), launch);
    } catch (const std::runtime_error &) {
        return {};
    }
    std::vector<uint64_t> hits(launch.counters.hits);
    memcpy(hits.data(), launch.hits, hits.size() * sizeof hits[0]);
    return hits;
}

/* The kernel's cases hold the shipped code to the reference, so other hits would fail them. */
void test_a_wrong_bit_in_the_hash_gives_other_hits(void **)
{
    const std::vector<uint64_t> right = hits_of(shipped);
    assert_false(right.empty());
    for (size_t index : sample(20, [](const instruction &in, const instruction &) {
             return in.op == operation::CLMAD;
         }))
        assert_true(hits_of(with_field(index, 77, 1, !code[index].modifier)) != right);
    for (size_t index : sample(20, [](const instruction &in, const instruction &) {
             return in.op == operation::LOP3 && in.sources[2].width;
         }))
        assert_true(hits_of(with_field(index, 72, 8, code[index].modifier ^ 2)) != right);
}

void test_a_bit_that_is_not_understood_is_refused(void **)
{
    for (size_t index : sample(20, [](const instruction &, const instruction &) { return true; }))
        assert_true(hits_of(with_field(index, 100, 1, 1)).empty());
}

bool is_refused(const native::instruction &in, const char *reason)
{
    try {
        native::encode({in});
    } catch (const std::range_error &fault) {
        return strstr(fault.what(), reason);
    }
    return false;
}

void test_the_encoder_refuses_an_operand_that_does_not_fit(void **)
{
    using native::immediate, native::reg, native::uniform;
    assert_false(is_refused({native::IADD3, reg(254), {reg(1), uniform(63), reg(3)}}, ""));
    assert_true(
        is_refused({native::IADD3, reg(256), {reg(1), reg(2), reg(3)}}, "256 does not fit"));
    assert_true(is_refused({native::IADD3, reg(0), {reg(1), uniform(64)}}, "64 does not fit"));
    assert_true(is_refused({native::IADD3, reg(0), {immediate(1), reg(2)}}, "only slot b"));
    assert_true(is_refused({native::LOP3, reg(0), {reg(1), reg(2), reg(3)}, 256}, "does not fit"));
    assert_true(is_refused({native::CLMAD, reg(0), {reg(3), uniform(16)}}, "3 is not aligned"));
    native::instruction late;
    late.control.stall = 16;
    assert_true(is_refused(late, "cannot encode NOP: 16 does not fit"));
}

} // namespace

void trial_run(struct trial *trial)
{
    try {
        run(code, *trial);
    } catch (const std::runtime_error &fault) {
        fail_msg("%s", fault.what());
    }
}

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(test_no_path_has_a_hazard),
        cmocka_unit_test(test_a_stall_that_is_one_clock_short_is_found),
        cmocka_unit_test(test_a_result_that_the_next_instruction_reads_is_found),
        cmocka_unit_test(test_a_result_that_is_read_at_the_top_of_the_next_turn_is_found),
        cmocka_unit_test(test_a_missing_wait_for_memory_is_found),
        cmocka_unit_test(test_a_result_that_fp64_would_overwrite_is_found),
        cmocka_unit_test(test_a_stale_register_in_the_reuse_cache_is_found),
        cmocka_unit_test(test_a_register_that_the_module_does_not_ask_for_is_found),
        cmocka_unit_test(test_a_wrong_bit_in_the_hash_gives_other_hits),
        cmocka_unit_test(test_a_bit_that_is_not_understood_is_refused),
    };
    const CMUnitTest encoder[] = {
        cmocka_unit_test(test_the_encoder_refuses_an_operand_that_does_not_fit)};
    int failed = cmocka_run_group_tests(encoder, nullptr, nullptr);
    for (variant = kernel_variants; variant < kernel_variants + kernel_variant_count; variant++) {
        if (variant->kind != KERNEL_MACHINE_CODE)
            continue;
        const kernel_image *image = kernel_find_image(variant, 9, 0, 12000);
        shipped = read_module(image->start, size_t(image->end - image->start));
        code = decode(shipped.code);
        failed += cmocka_run_group_tests_name(variant->name, tests, nullptr, nullptr);
        failed += run_kernel_cases(variant);
    }
    return failed || code.empty();
}
