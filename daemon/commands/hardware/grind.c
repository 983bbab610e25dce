/* `hashwarp grind HEADER_HEX`: as `bitcoin-util grind`, for Bitcoin Core's signet miner. */
#include "common/text/hex.h"
#include "config/user_input.h"
#include "daemon/base/log.h"
#include "daemon/commands/command.h"
#include "daemon/mining/devices/offline_miner.h"

static bool read_job(struct job *job, const char *operand, struct error *error)
{
    char text[HEX_SIZE(HEADER_SIZE)];
    uint8_t header[HEADER_SIZE];
    if (!user_input_trim(text, sizeof text, operand, error) ||
        !hex_decode_exact(header, sizeof header, text))
        return error_set(error, "the header must be 80 bytes, as 160 hexadecimal digits");
    *job = job_from_header(header);
    return target_from_bits(&job->target, job->bits, error);
}

static enum exit_status search(struct offline_miner *miner, const struct job *job)
{
    offline_miner_offer(miner, job);
    while (!miner->has_share && miner->job_queue.hashes < (double)WORK_NONCES)
        if (!offline_miner_step(miner))
            return command_fail(EXIT_FAILED, "a device failed, so not every nonce was tried");
    if (!miner->has_share)
        return command_fail(EXIT_FAILED, "no nonce meets the header's target; change its time");
    char text[HEX_SIZE(HEADER_SIZE)];
    puts(hex_encode(text, miner->share.header, HEADER_SIZE));
    return EXIT_DONE;
}

static enum exit_status grind(const struct options *options)
{
    struct job job;
    struct error error;
    if (!read_job(&job, options->operands[0], &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    enum exit_status status;
    struct inventory gpus;
    struct config *config = command_choose_devices(options, &gpus, &status);
    if (!config)
        return status;
    log_set_level(LOG_LEVEL_WARNING);
    struct offline_miner miner;
    status = offline_miner_open(&miner, config, &gpus) ? search(&miner, &job) : EXIT_NO_DEVICE;
    offline_miner_close(&miner);
    config_free(config);
    return status;
}

const struct command command_grind = {
    .name = "grind",
    .summary = "find a nonce for a block header, as bitcoin-util grind does",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR,
    .operands = "HEADER_HEX",
    .min_operands = 1,
    .max_operands = 1,
    .run = grind,
};
