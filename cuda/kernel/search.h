/* The search itself: what one block and one thread of a launch do. */
#pragma once

#include "cuda/kernel/kernel.h"
#include "cuda/kernel/rounds.h"

template <class variant> struct search {
    static constexpr uint32_t block_nonces = variant::threads * variant::nonces_per_thread;

    const kernel_arguments &arguments;
    rounds<variant> sha;
    uint32_t block, thread;

    KERNEL_INLINE search(const kernel_arguments &launch, uint32_t block_index,
                         uint32_t thread_index)
        : arguments(launch), sha(launch, thread_index), block(block_index), thread(thread_index)
    {
    }

    KERNEL_INLINE kernel_counters *counters() const
    {
        return reinterpret_cast<kernel_counters *>(arguments.counters);
    }

    /* One thread decides for its block, which then does all of its hashes or none. */
    KERNEL_INLINE bool claim_block() const
    {
        uint32_t stop = machine::load_fresh(reinterpret_cast<const uint32_t *>(arguments.stop));
        if (static_cast<int32_t>(stop - arguments.generation) > 0)
            return false;
        uint64_t left = arguments.nonce_count - uint64_t{block} * block_nonces;
        uint64_t nonces = left < block_nonces ? left : block_nonces;
        machine::atomic_add(&counters()->hashes, nonces * arguments.version_count);
        return true;
    }

    /* Loads the header's second block, which does not hold the version. */
    KERNEL_INLINE void load_message(word w[64], uint32_t nonce) const
    {
        KERNEL_UNROLL
        for (int i = 0; i < 16; i++)
            w[i] = i < 3 ? word{arguments.tail[i], UNIFORM} : word{0, CONSTANT};
        w[3] = {machine::swap_bytes(nonce), VARYING};
        w[4] = {0x80000000, CONSTANT};
        w[15] = {80 * 8, CONSTANT};
    }

    /* The host has done rounds 0 to 3 for a nonce of 0. Its word enters round 3 as a plain term. */
    KERNEL_INLINE state after_nonce(const kernel_row &row, scope kind, word nonce) const
    {
        state s = load_state(row.state, kind);
        s.a = sha.add(s.a, nonce);
        s.e = sha.add(s.e, nonce);
        return s;
    }

    /* Given the end of the first hash, returns the top 32 bits of the block hash. */
    KERNEL_INLINE uint32_t finish(state s, const kernel_row &row, scope kind) const
    {
        word w[64] = {s.a, s.b, s.c, s.d, s.e, s.f, s.g, s.h};
        KERNEL_UNROLL
        for (int i = 0; i < 16; i++)
            w[i] = i < 8 ? sha.add(w[i], {row.midstate[i], kind}) : word{0, CONSTANT};
        w[8] = {0x80000000, CONSTANT};
        w[15] = {32 * 8, CONSTANT};

        /* Round 60's e is round 63's h, the word that is compared. */
        s = load_state(initial_state, CONSTANT);
        KERNEL_UNROLL
        for (int i = 0; i < 61; i++)
            s = sha.whole_round(s, w, SECOND_HASH, i);
        return machine::swap_bytes(s.e.value + initial_state[7]);
    }

    /* The last block's spare threads hash too, so that all reach the barriers, but never report. */
    KERNEL_INLINE void check(uint32_t top, uint32_t offset, uint32_t version_index) const
    {
        if (top > arguments.threshold || offset >= arguments.nonce_count)
            return;
        uint64_t slot = machine::atomic_add(&counters()->hits, 1);
        if (slot < arguments.hit_capacity)
            machine::publish(reinterpret_cast<kernel_hit *>(arguments.hits) + slot,
                             {arguments.nonce_first + offset, version_index});
    }

    KERNEL_INLINE void hash_one_version(word w[64], uint32_t offset) const
    {
        machine::keep_in_step();
        state s = after_nonce(arguments.first_row, UNIFORM, w[3]);
        KERNEL_UNROLL
        for (int i = 4; i < 64; i++)
            s = sha.whole_round(s, w, FIRST_HASH, i);
        check(finish(s, arguments.first_row, UNIFORM), offset, 0);
    }

    /* One schedule, held in registers, serves every version. */
    KERNEL_INLINE void hash_many_versions(word w[64], uint32_t offset) const
    {
        word terms[64];
        KERNEL_UNROLL
        for (int i = 4; i < 64; i++) {
            if (i >= 16)
                sha.expand(w, i);
            terms[i] = w[i] + word{round_constants[i], CONSTANT};
            if (i >= 16)
                terms[i] = {machine::pin(terms[i].value), VARYING};
        }
        const auto *rows = reinterpret_cast<const kernel_row *>(arguments.table);
        KERNEL_KEEP_LOOP
        for (uint32_t index = 0; index < arguments.version_count; index++) {
            /* The loop is about as large as the instruction cache: warps in step share fetches. */
            machine::keep_in_step();
            kernel_row row;
            machine::load_eight(row.state, rows[index].state);
            machine::load_eight(row.midstate, rows[index].midstate);
            state s = after_nonce(row, VARYING, w[3]);
            KERNEL_UNROLL
            for (int i = 4; i < 64; i++)
                s = sha.round(s, terms[i], {0, CONSTANT}, FIRST_HASH, i);
            check(finish(s, row, VARYING), offset, index);
        }
    }

    KERNEL_INLINE void run_thread() const
    {
        KERNEL_KEEP_LOOP
        for (uint32_t turn = 0; turn < variant::nonces_per_thread; turn++) {
            uint32_t start = block * block_nonces + turn * variant::threads;
            if (start >= arguments.nonce_count)
                return;
            word w[64];
            load_message(w, arguments.nonce_first + start + thread);
            if constexpr (variant::max_versions == 1)
                hash_one_version(w, start + thread);
            else
                hash_many_versions(w, start + thread);
        }
    }
};
