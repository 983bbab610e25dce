#include "daemon/commands/flags.h"

#include "common/memory.h"

#include <string.h>

#define FIELD(type, field) .kind = FLAG_KIND_##type, .offset = offsetof(struct options, field)
#define KEY(name) .kind = FLAG_KIND_SETTING, .key = (name)

/* clang-format off */
const struct flag_entry flags_table[] = {
    {FLAG_CONFIG, {"-c", "--config"}, "FILE", "the configuration file", FIELD(TEXT, config.path)},
    {FLAG_CONFIG, {"--no-config"}, NULL, "read no configuration file",
     FIELD(SWITCH, config.no_file)},

    {FLAG_POOL, {"-a", "--algo", "--algorithm"}, "sha256d", "the only algorithm",
     .kind = FLAG_KIND_ALGORITHM},
    {FLAG_POOL, {"-o", "--url"}, "URL", "a pool or node; several make a failover list", KEY("url")},
    {FLAG_POOL, {"-u", "--user"}, "USER", "the user name there", KEY("user")},
    {FLAG_POOL, {"-p", "--password", "--pass"}, "PASS", "the password there", KEY("password")},
    {FLAG_POOL, {"-O", "--userpass"}, "USER:PASS", "both at once", .kind = FLAG_KIND_USERPASS},
    {FLAG_POOL, {"--pool-name"}, "NAME", "its name in status", KEY("name")},
    {FLAG_POOL, {"-x", "--proxy"}, "URL", "connect through a SOCKS5 proxy", KEY("proxy")},
    {FLAG_POOL, {"--cert"}, "FILE", "the authorities to trust for TLS", KEY("ca_file")},
    {FLAG_POOL, {"--suggest-diff"}, "N", "the difficulty to ask a Stratum V1 pool for",
     KEY("suggest_difficulty")},
    {FLAG_POOL, {"--extranonce-subscribe"}, NULL, "ask a Stratum V1 pool for extranonce changes",
     KEY("extranonce_subscribe"), .fixed = "true"},
    {FLAG_POOL, {"--payout-address", "--coinbase-addr", "--btc-address"}, "ADDRESS",
     "the address that blocks should pay", KEY("payout_address")},
    {FLAG_POOL, {"--coinbase-sig", "--btc-sig"}, "TEXT", "text for the coinbase of a node's blocks",
     KEY("coinbase_tag")},
    {FLAG_POOL, {"--cookie-file"}, "FILE", "a node's cookie, in place of a user and a password",
     KEY("cookie_file")},
    {FLAG_POOL, {"--chain"}, "NAME", "a node's chain, if it is not recognised", KEY("chain")},
    {FLAG_POOL, {"--block-interval"}, "SECONDS", "the least time from a node's tip to our block",
     KEY("block_interval")},
    {FLAG_POOL, {"--max-difficulty"}, "N", "pace a test network to keep its difficulty under this",
     KEY("max_difficulty")},
    {FLAG_POOL, {"--wallet"}, "NAME", "the node's wallet that signs signet blocks", KEY("wallet")},

    {FLAG_DEVICES, {"-d", "--gpus", "--devices", "--device"}, "LIST",
     "all, none, or indices and UUIDs, as in 0,2", KEY("gpus")},
    {FLAG_DEVICES, {"-t", "--cpu-threads", "--threads"}, "N", "hash on N CPU threads too",
     KEY("cpu_threads")},
    {FLAG_DAEMON, {"--duty"}, "PERCENT", "the part of the time that each GPU mines", KEY("duty")},
    {FLAG_DAEMON, {"--max-temp", "--temp-cutoff"}, "CELSIUS", "pause a GPU above this",
     KEY("max_temperature")},
    {FLAG_DAEMON, {"--resume-temp"}, "CELSIUS", "resume it at this", KEY("resume_temperature")},
    {FLAG_DAEMON, {"--hours"}, "HH:MM-HH:MM", "mine only at these times of day", KEY("hours")},
    {FLAG_DAEMON, {"--sched-start"}, "HH:MM", "the start of those hours", KEY("hours.start")},
    {FLAG_DAEMON, {"--sched-stop"}, "HH:MM", "their end", KEY("hours.stop")},

    {FLAG_WEB, {"--web"}, "ADDRESS:PORT", "serve the status page", KEY("web")},
    {FLAG_DAEMON, {"--metrics"}, "ADDRESS:PORT", "serve metrics for Prometheus", KEY("metrics")},
    {FLAG_NOTIFY, {"--notify"}, "URL", "a webhook to tell of events, in place of the file's",
     KEY("notify.url")},
    {FLAG_NOTIFY, {"--notify-format"}, "FORMAT", "json, text, discord, slack, telegram or gotify",
     KEY("notify.format")},
    {FLAG_SOCKET, {"--socket"}, "PATH", "the daemon's socket", FIELD(TEXT, config.socket)},
    {FLAG_STATE_DIR, {"--state-dir"}, "FOLDER", "where totals, tuning results and blocks are kept",
     FIELD(TEXT, config.state_dir)},
    {FLAG_DAEMON, {"--sharelog"}, "FILE", "append each share, as a line of JSON", KEY("share_log")},

    {FLAG_STOP_AFTER_SHARES, {"--stop-after-shares", "--shares-limit", "--shares"}, "N",
     "exit after N accepted shares", FIELD(COUNT, stop_after_shares)},
    {FLAG_DAEMON, {"--stop-after-blocks"}, "N", "exit after N accepted blocks",
     FIELD(COUNT, stop_after_blocks)},
    {FLAG_DAEMON | FLAG_SEARCH, {"--time-limit"}, "SECONDS", "exit after so long",
     FIELD(DURATION, time_limit)},
    {FLAG_DAEMON, {"--strict"}, NULL, "fail at a pool's first fault, or if no share is accepted",
     FIELD(SWITCH, strict)},
    {FLAG_DAEMON, {"--report"}, "FILE", "write the final status and each fault as JSON; - prints it",
     FIELD(TEXT, report)},

    {FLAG_DAEMON, {"-q", "--quiet"}, NULL, "log only warnings and errors", KEY("log_level"),
     .fixed = "warning"},
    {FLAG_DAEMON, {"-D", "--debug", "--verbose"}, NULL, "log each share and job too",
     KEY("log_level"), .fixed = "debug"},
    {FLAG_TRACE, {"-P", "--trace", "--protocol-dump"}, NULL,
     "log the conversation with pools, with secrets masked", FIELD(SWITCH, trace)},
    {FLAG_DAEMON, {"--no-color"}, NULL, "log without colour", FIELD(SWITCH, no_colour)},

    {FLAG_JSON, {"--json"}, NULL, "print JSON", FIELD(SWITCH, json)},
    {FLAG_SECONDS, {"--seconds"}, "N", "how long to run", FIELD(COUNT, seconds)},
    {FLAG_NO_VERSION_ROLLING, {"--no-version-rolling"}, NULL,
     "hash as for a pool that grants no version bits", FIELD(SWITCH, no_version_rolling)},
    {FLAG_FOR, {"--for"}, "TIME", "resume after so long, such as 90 (seconds), 15m or 2h",
     FIELD(DURATION, pause_time)},
    {FLAG_TEST, {"--test"}, NULL, "send each webhook a notice", FIELD(SWITCH, test)},
    {FLAG_BLOCKS, {"--state"}, "STATE", "only the blocks in this state, or the lost ones",
     FIELD(TEXT, state)},
    {FLAG_BLOCKS, {"--limit"}, "N", "only the latest N; the default is 20, or all with --json",
     FIELD(COUNT, limit)},
    {FLAG_BLOCKS, {"--hex"}, "HASH", "print that block whole, for submitblock", FIELD(TEXT, hex)},

    {FLAG_GENESIS, {"--message"}, "TEXT", "the text in the block, such as a headline of the day",
     FIELD(TEXT, genesis.message)},
    {FLAG_GENESIS, {"--pubkey"}, "HEX", "the public key that the block pays",
     FIELD(TEXT, genesis.pubkey)},
    {FLAG_GENESIS, {"--script"}, "HEX", "or the whole script that it pays",
     FIELD(TEXT, genesis.script)},
    {FLAG_GENESIS, {"--bits"}, "HEX", "the compact target (default 1d00ffff)",
     FIELD(TEXT, genesis.bits)},
    {FLAG_GENESIS, {"--reward"}, "UNITS", "the amount paid (default 5000000000, or 50 coins)",
     FIELD(TEXT, genesis.reward)},
    {FLAG_GENESIS, {"--block-version"}, "N", "the block's version (default 1)",
     FIELD(TEXT, genesis.version)},
    {FLAG_GENESIS, {"--time"}, "T", "the first time to try, in Unix seconds (default now)",
     FIELD(TEXT, genesis.time)},
    {FLAG_SEARCH, {"--nonce"}, "FIRST", "the first nonce to try (default 0)", FIELD(TEXT, nonce)},
    {FLAG_ROLL_TIME, {"--roll-time"}, NULL, "move the time on when the nonces run out",
     FIELD(SWITCH, rolls_time)},
};
/* clang-format on */

const size_t flags_count = COUNT_OF(flags_table);

static void print_flag(FILE *out, const struct flag_entry *flag)
{
    enum {
        HELP_COLUMN = 32 /* after the longest name and value */
    };
    bool has_letter = flag->names[0][1] != '-';
    int width =
        fprintf(out, "  %2s%c %s %s", has_letter ? flag->names[0] : "", has_letter ? ',' : ' ',
                flag->names[has_letter], flag->value ? flag->value : "");
    fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", flag->help);
    for (size_t i = has_letter + 1U; i < FLAG_MAX_NAMES && flag->names[i]; i++)
        fprintf(out, "%*sor %s\n", 6, "", flag->names[i]);
}

void flags_print_help(FILE *out, const struct command *command)
{
    fprintf(out, "usage: hashwarp %s%s%s%s\n\n%s\n%s", command->name,
            command->flags ? " [FLAG...]" : "", command->operands ? " " : "",
            command->operands ? command->operands : "", command->summary ? command->summary : "",
            command->flags ? "\n" : "");
    for (const struct flag_entry *flag = flags_table; flag < flags_table + flags_count; flag++)
        if (command->flags & flag->group)
            print_flag(out, flag);
}
