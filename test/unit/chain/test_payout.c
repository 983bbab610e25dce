#include "daemon/chain/payout.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "test/harness/unit.h"

#include <stdio.h>
#include <string.h>

#define ADDRESS "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
#define TO_USER "160014751e76e8199196d454941c45d1b3a323f1433bd6"
#define TO_POOL "160014000102030405060708090a0b0c0d0e0f10111213"
#define INPUT "010000000000000000000000000000000000000000000000000000000000000000ffffffff"
#define SCRIPT "080340d10c00000000" /* height 840,000, and an extranonce */
#define COINS_1 "0100000000000000"
#define COINS_256 "0001000000000000"

struct example {
    uint8_t coinbase[512];
    struct job job;
    struct pool_config pool;
};

static void build(struct example *example, const char *head, const char *script,
                  const char *outputs)
{
    char hex[1024];
    snprintf(hex, sizeof hex, "%s" INPUT "%sffffffff%s00000000", head, script, outputs);
    *example = (struct example){
        .job = {.version = 0x20000000, .coinbase = example->coinbase},
        .pool = {.name = "main", .url.host = "pool.example", .user = ADDRESS ".rig"},
    };
    assert_true(
        hex_decode(example->coinbase, sizeof example->coinbase, &example->job.coinbase_size, hex));
}

static struct payout inspect(const struct example *example)
{
    struct payout payout = {0};
    payout_inspect(&payout, &example->job, &example->pool);
    return payout;
}

static void test_outputs_to_the_user_are_summed_in_every_layout(void **state)
{
    (void)state;
    static const char *const heads[] = {"01000000", "020000000001", "0100000078563412"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        struct example example;
        build(&example, heads[i], SCRIPT,
              "fd0300" COINS_256 TO_USER COINS_1 TO_POOL COINS_256 TO_USER);
        struct payout payout = inspect(&example);
        assert_true(payout.decoded && payout.has_height);
        assert_int_equal(payout.height, 840000);
        assert_int_equal(payout.reward, 513);
        assert_int_equal(payout.paid, 512);
        assert_string_equal(payout.address, ADDRESS);
    }
}

static void test_height_is_read_only_where_there_is_one(void **state)
{
    (void)state;
    static const struct {
        const char *script;
        int height;
    } cases[] = {
        {"025100", 1},  {"026000", 16}, {"020111", 17}, {"03028000", 128},      {"020180", -1},
        {"020301", -1}, {"00", -1},     {"020000", -1}, {"06050100000000", -1},
    };
    struct example example;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        build(&example, "01000000", cases[i].script, "01" COINS_1 TO_POOL);
        struct payout payout = inspect(&example);
        assert_true(payout.decoded);
        assert_int_equal(payout.has_height ? (int)payout.height : -1, cases[i].height);
    }
    build(&example, "01000000", SCRIPT, "01" COINS_1 TO_POOL);
    example.job.extranonce_size = 4;
    example.job.extranonce_offset = 46;
    assert_true(inspect(&example).has_height);
    example.job.extranonce_offset = 43; /* the push is of the extranonce itself */
    assert_false(inspect(&example).has_height);
    example.job.extranonce_offset = 46;
    example.job.version = 1;
    assert_false(inspect(&example).has_height);
}

static void test_broken_coinbase_is_not_decoded_and_is_no_alarm(void **state)
{
    (void)state;
    struct example example;
    build(&example, "01000000", SCRIPT, "01" COINS_1 TO_POOL);
    example.pool.solo = CHOICE_ON;
    while (example.job.coinbase_size--) {
        struct payout payout = inspect(&example);
        assert_false(payout.decoded || payout.is_solo);
    }
    static const char *const outputs[] = {
        "00",
        "ffffffffffffffffff" COINS_1 TO_POOL,
        "01" COINS_1 "ffffffffffffffffff",
        "02ffffffffffffff7f" TO_USER COINS_1 TO_POOL,
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        build(&example, "01000000", SCRIPT, outputs[i]);
        assert_false(inspect(&example).decoded);
    }
}

static void test_pool_is_solo_by_its_key_or_by_its_looks(void **state)
{
    (void)state;
    static const struct {
        struct pool_config pool;
        bool is_solo;
    } cases[] = {
        {{.user = ADDRESS}, false},
        {{.user = ADDRESS, .solo = CHOICE_ON}, true},
        {{.user = ADDRESS "_rig", .url.host = "eusolo.example"}, true},
        {{.user = ADDRESS ".rig.1", .url.host = "public-pool.example"}, true},
        {{.user = ADDRESS, .name = "My SOLO pool"}, true},
        {{.user = ADDRESS, .name = "solo", .solo = CHOICE_OFF}, false},
        {{.user = "account", .payout_address = ADDRESS}, true},
        {{.user = "account", .payout_address = ADDRESS, .solo = CHOICE_OFF}, false},
        /* Without a script to look for, nothing is known. */
        {{.user = "account", .solo = CHOICE_ON}, false},
        {{.user = ADDRESS ADDRESS ADDRESS ADDRESS, .solo = CHOICE_ON}, false},
        {{.user = ADDRESS, .payout_address = "chain:another-kind", .solo = CHOICE_ON}, false},
    };
    struct example example;
    build(&example, "01000000", SCRIPT, "01" COINS_1 TO_POOL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        example.pool = cases[i].pool;
        assert_int_equal(inspect(&example).is_solo, cases[i].is_solo);
    }
    build(&example, "01000000", "070111002f536f6c", "01" COINS_1 TO_POOL); /* "/Sol" */
    assert_false(inspect(&example).is_solo);
    build(&example, "01000000", "080111002f536f6c6f", "01" COINS_1 TO_POOL); /* "/Solo" */
    assert_true(inspect(&example).is_solo);
}

static void test_a_problem_is_found_only_where_the_user_should_be_paid(void **state)
{
    (void)state;
#define ECASH "ecash:qpm2qsznhks23z7629mms6s4cwef74vcwva87rkuu2"
#define TO_CASH "1976a91476a04053bda0a88bda5177b86a15c3b29f55987388ac"
#define PAY(amount, script) amount "00000000000000" script
    static const struct {
        const char *user;
        enum choice solo;
        const char *outputs;
        enum payout_problem problem;
    } cases[] = {
        {ADDRESS, CHOICE_ON, "02" PAY("5a", TO_USER) PAY("0a", TO_POOL), PAYOUT_NO_PROBLEM},
        {ADDRESS, CHOICE_ON, "02" PAY("59", TO_USER) PAY("0b", TO_POOL), PAYOUT_SHORT},
        {ADDRESS, CHOICE_ON, "01" PAY("00", TO_POOL), PAYOUT_NO_PROBLEM}, /* there is no reward */
        {ADDRESS, CHOICE_OFF, "02" PAY("02", TO_USER) PAY("62", TO_POOL), PAYOUT_NO_PROBLEM},
        {"solo:" ADDRESS ",d=1", CHOICE_AUTO,
         "03" PAY("02", TO_USER) PAY("62", TO_POOL) PAY("00", TO_POOL), PAYOUT_SHORT},
        /* This pool shares the reward out. */
        {ADDRESS, CHOICE_AUTO, "03" PAY("02", TO_USER) PAY("31", TO_POOL) PAY("31", TO_POOL),
         PAYOUT_NO_PROBLEM},
        {ECASH, CHOICE_ON, "02" PAY("39", TO_CASH) PAY("2b", TO_POOL), PAYOUT_NO_PROBLEM},
        {&ECASH[6], CHOICE_ON, "02" PAY("39", TO_CASH) PAY("2b", TO_POOL), PAYOUT_NO_PROBLEM},
        {ECASH, CHOICE_ON, "02" PAY("32", TO_CASH) PAY("32", TO_POOL), PAYOUT_SHORT},
        {"account", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_NO_PROBLEM},
        {"someone-with-a-long-name@example", CHOICE_AUTO, "01" PAY("64", TO_POOL),
         PAYOUT_NO_PROBLEM},
        {"account", CHOICE_ON, "01" PAY("64", TO_POOL), PAYOUT_NO_ADDRESS},
        {ADDRESS "x", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_NO_ADDRESS},
        {"account.0123456789abcdef0123456789abcdef", CHOICE_AUTO, "01" PAY("64", TO_POOL),
         PAYOUT_NO_PROBLEM},
        {"sri/solo/" ADDRESS "/rig", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_SHORT},
        {"sri/donate/50/" ADDRESS, CHOICE_AUTO, "02" PAY("32", TO_USER) PAY("32", TO_POOL),
         PAYOUT_NO_PROBLEM},
        {"sri/donate/10/" ADDRESS, CHOICE_AUTO, "02" PAY("32", TO_USER) PAY("32", TO_POOL),
         PAYOUT_SHORT},
        {"sri/solo/bc1qcut", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_NO_ADDRESS},
        {"sri/donate/5/" ADDRESS "x", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_NO_ADDRESS},
        {"sri/donate/rig", CHOICE_AUTO, "01" PAY("64", TO_POOL), PAYOUT_NO_PROBLEM},
        {ADDRESS, CHOICE_ON, "00", PAYOUT_NO_COINBASE},
        {ADDRESS, CHOICE_AUTO, "00", PAYOUT_NO_PROBLEM},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct example example;
        build(&example, "01000000", SCRIPT, cases[i].outputs);
        snprintf(example.pool.user, sizeof example.pool.user, "%s", cases[i].user);
        example.pool.solo = cases[i].solo;
        struct payout payout = inspect(&example);
        assert_int_equal(payout.problem, cases[i].problem);
        assert_int_equal(!*payout_warning(&payout).message, !payout.problem);
    }
}

static void test_a_pool_that_was_seen_to_be_solo_stays_so(void **state)
{
    (void)state;
    struct example example;
    struct payout payout = {0};
    build(&example, "01000000", SCRIPT, "02" PAY("32", TO_USER) PAY("32", TO_POOL));
    payout_inspect(&payout, &example.job, &example.pool);
    assert_int_equal(payout.problem, PAYOUT_SHORT);
    build(&example, "01000000", SCRIPT, "01" PAY("64", TO_POOL));
    payout_inspect(&payout, &example.job, &example.pool);
    assert_contains(payout_warning(&payout).message, "pays nothing");
    example.pool.solo = CHOICE_OFF;
    payout_inspect(&payout, &example.job, &example.pool);
    assert_int_equal(payout.problem, PAYOUT_NO_PROBLEM);
}

static void test_the_address_is_found_in_each_form_of_user_name(void **state)
{
    (void)state;
    static const char *const addresses[] = {ADDRESS, ECASH, &ECASH[6],
                                            "1BpEi6DfDAUFd7GtittLSdBeYJvcoaVggu"};
    static const char *const around[][2] = {
        {"", ""},
        {"", ".rig"},
        {"", "_rig"},
        {"", ":rig"},
        {"", ",rig"},
        {"", ";rig"},
        {"", "~split"},
        {"", "+512/4"},
        {"", "@solo"},
        {"solo:", ".rig"},
        {"BTC:", ""},
        {"sri/solo/", "/rig"},
        {"sri/donate/5/", "/rig"},
        {"", "." ADDRESS},
    };
    struct example example;
    build(&example, "01000000", SCRIPT, "01" COINS_1 TO_POOL);
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        for (size_t j = 0; j < COUNT_OF(around); j++) {
            snprintf(example.pool.user, sizeof example.pool.user, "%s%s%s", around[j][0],
                     addresses[i], around[j][1]);
            struct payout payout = inspect(&example);
            assert_string_equal(payout.address, addresses[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_outputs_to_the_user_are_summed_in_every_layout),
        cmocka_unit_test(test_height_is_read_only_where_there_is_one),
        cmocka_unit_test(test_broken_coinbase_is_not_decoded_and_is_no_alarm),
        cmocka_unit_test(test_pool_is_solo_by_its_key_or_by_its_looks),
        cmocka_unit_test(test_a_problem_is_found_only_where_the_user_should_be_paid),
        cmocka_unit_test(test_a_pool_that_was_seen_to_be_solo_stays_so),
        cmocka_unit_test(test_the_address_is_found_in_each_form_of_user_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
